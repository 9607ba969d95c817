"""The builder of the benchmarks' folders, on invented files."""

import pytest

from benchmarks.data.build import from_clones, main
from ls_consensus import analyze, read

FILES = {
    "a/data/crowdspeech-dev-clean.tsv": "INPUT:audio\tOUTPUT:transcription\tASSIGNMENT:worker_id\n"
    "x.mp3\ta line\t7\nx.mp3\ta line\t9\nx.mp3\ta second try\t9\n",
    "a/data/crowdspeech-dev-clean-gt.txt": "x.mp3\ta line\n",
    "b/data/rte/label.csv": "item,worker,label\n0,0,1\n0,1,1\n1,0,0\n",
    "b/data/rte/truth.csv": "item,truth\n0,1\n",
    **{
        f"c/{name}.standardized.tsv": "!amt_worker_ids\torig_id\tresponse\tgold\nA\t5\t40\t40\nB\t5\t40\t40\n"
        for name in ("joy", "fear")
    },
}


def scored(folder):
    config = folder / "config.xml"
    export, truth = (read(folder / f"{part}.json.gz", config=config) for part in ("export", "truth"))
    return analyze(export, reference=truth).to_json()["controls"]["answer"]["reference"]["accuracy"]["value"]


def test_sets_are_found_in_clones_and_a_wrong_size_is_told(tmp_path, capsys):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)

    assert not from_clones(tmp_path, tmp_path / "out")

    printed = capsys.readouterr().out
    assert "speech-clean: 1 tasks, 2 annotations. The published figures rest on 2,703" in printed
    assert "numbers-emotion: 2 tasks, 4 annotations" in printed and "choices-dog: not found" in printed
    assert [scored(folder) for folder in (tmp_path / "out").iterdir()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("kind", "region"), [("spans", '0, 3, ""PER""'), ("boxes", '20, 40, 60, 80, ""cat""')]
)
def test_regions_come_from_tables(tmp_path, kind, region):
    (tmp_path / "answers.csv").write_text(f'task,annotator,answer\n1,a,"[[{region}]]"\n1,b,"[[{region}]]"\n')
    (tmp_path / "truth.csv").write_text(f'task,truth,text\n1,"[[{region}]]",Ada wrote\n')
    tables = [str(tmp_path / name) for name in ("answers.csv", "truth.csv")]

    main(["--out", str(tmp_path), "tables", "mine", "--kind", kind, *tables])

    assert scored(tmp_path / "mine") == 1
