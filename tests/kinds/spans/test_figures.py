"""Agreement on spans, from worked examples and public sets."""

import pytest
from sklearn.metrics import cohen_kappa_score

import ls_consensus
from tests.support.build import item
from tests.support.shared import SHARED, needs_shared
from tests.support.spans import analyzed, arrow, marked, span

FIRST = [span("Marie Curie", "PER"), span("Warsaw", "LOC"), span("Paris", "LOC"), span("1891", "ORG")]
SECOND = [span("Curie", "PER"), span("Warsaw", "LOC"), span("Paris", "ORG")]


def agreement(*tasks, **options):
    return analyzed(*tasks, **options).controls["answer"].agreement


def values(figures, *names):
    return [figures[name].value for name in names]


def test_f1_and_the_split_of_disagreements():
    found = agreement(marked(1, FIRST, SECOND))
    assert values(found.figures, "f1", "f1_overlap") == pytest.approx([2 / 7, 4 / 7])
    assert values(found.labels["LOC"], "f1", "f1_overlap") == pytest.approx([2 / 3, 2 / 3])
    assert values(found.labels["PER"], "f1", "f1_overlap") == [0, 1]
    pair = values(found.pairs["1", "2"], "precision", "recall", "precision_overlap", "recall_overlap")
    assert pair == pytest.approx([1 / 3, 1 / 4, 2 / 3, 2 / 4])
    split = found.details["disagreements"]
    assert split["counts"] == {"agreed": 1, "boundary": 1, "label": 1, "missed": 1}
    assert split["shares"]["missed"]["value"] == pytest.approx(1 / 3)
    assert found.confusion["LOC", "ORG"] == found.confusion["ORG", "LOC"] == found.confusion[None, "ORG"] == 1


def test_f1_is_micro_averaged_with_a_figure_for_each_task():
    found = agreement(
        marked(1, FIRST, SECOND), marked(2, FIRST[:1], FIRST[:1]), marked(3, [], []), marked(4, FIRST)
    )
    f1 = found.figures["f1"]
    assert (f1.value, f1.n, f1.interval) == (pytest.approx(4 / 9), 3, pytest.approx((2 / 7, 1)))
    assert [each["f1"] for each in found.details["by_task"]] == [pytest.approx(2 / 7), 1, None]


def test_overlap_matches_one_to_one():
    split = [span("Marie", "PER"), span("Curie", "PER")]
    assert agreement(marked(1, FIRST[:1], split)).figures["f1_overlap"].value == pytest.approx(2 / 3)


def test_kappas_equal_cohens_on_their_units():
    tokens = [
        ["PER", "PER", "O", "LOC", "O", "O", "O", "O", "LOC", "O", "ORG"],
        ["O", "PER", "O", "LOC", "O", "O", "O", "O", "ORG", "O", "O"],
    ]
    unigrams = [["O", "O", "O", "LOC", "O", "O", "O", "O", "LOC", "O", "ORG"], tokens[1]]
    ngrams = [[*unigrams[0], "PER", *"O" * 9], [*unigrams[1], *"O" * 10]]
    pool = [["PER", "O", "LOC", "LOC", "ORG"], ["O", "PER", "LOC", "ORG", "O"]]
    found = agreement(marked(1, FIRST, SECOND))
    expected = [cohen_kappa_score(*units) for units in (tokens, ngrams, pool)]
    assert values(found.figures, "token_kappa", "ngram_kappa", "pooled_kappa") == pytest.approx(expected)
    assert found.pairs["1", "2"]["token_kappa"].value == pytest.approx(expected[0])
    single = agreement(marked(1, FIRST, SECOND), ngram=1).figures["ngram_kappa"]
    assert single.value == pytest.approx(cohen_kappa_score(*unigrams))
    assert "1 of 7 spans" in single.note


def test_chinese_is_cut_into_characters():
    text = "我爱北京"
    found = agreement(marked(1, [span("北京", "LOC", text=text)], [span("京", "LOC", text=text)], text=text))
    assert found.figures["token_kappa"].value == pytest.approx(cohen_kappa_score([0, 0, 1, 1], [0, 0, 0, 1]))


def test_the_textbook_alpha_comes_out_of_a_project():
    def units(*spans):
        return [
            item("labels", {"start": b - 150, "end": e - 150, "labels": [label]}) for b, e, label in spans
        ]

    k = (180, 240, "k"), (300, 350, "k")
    first = units((225, 295, "c"), (370, 400, "c"), *k)
    second = units((220, 300, "c"), (355, 375, "c"), (400, 420, "c"), *k)
    found = agreement(marked(1, first, second, text="x" * 300))
    assert found.figures["alpha_u"].value == pytest.approx(0.858665, abs=1e-6)
    assert found.labels["c"]["alpha_u"].value == pytest.approx(0.728599, abs=1e-6)


def test_undefined_figures_say_why():
    assert all(
        figure.value is None and figure.reason for figure in agreement(marked(1, [], [])).figures.values()
    )
    assert "one label" in agreement(marked(1, FIRST[:1], FIRST[:1])).figures["pooled_kappa"].reason


def test_a_low_kappa_beside_a_high_f1_is_explained():
    places = [span("Warsaw", "LOC"), span("Paris", "LOC")]
    found = agreement(*(marked(n, places, places) for n in range(9)), marked(9, places, places[:1]))
    assert found.figures["pooled_kappa"].value < 0.4
    assert found.notes == (found.figures["pooled_kappa"].note,)


def test_a_cluster_has_a_core_fuzzy_edges_and_support():
    answers = [span("the University of", "ORG")], [span("University of Paris", "ORG")], []
    result = analyzed(marked(1, *answers))
    [cluster] = result.to_json()["controls"]["answer"]["by_task"][0]["clusters"]
    assert cluster == {
        "start": 28,
        "end": 51,
        "text": "the University of Paris",
        "core": [32, 45],
        "edges": [[28, 32], [45, 51]],
        "support": 2,
        "annotators": 3,
        "differences": ["missed", "boundary"],
    }
    [slot] = result.tasks[0].slots()
    assert slot.votes == {"1": "the University of [ORG]", "2": "University of Paris [ORG]", "3": None}


def test_relations_are_compared_once_their_ends_are_matched():
    ends = [span("Warsaw", "LOC", id="w"), span("Paris", "LOC", id="p")]
    first = [span("Marie Curie", "PER", id="m"), *ends, arrow("m", "w", "left"), arrow("m", "p", "joined")]
    second = [span("Curie", "PER", id="c"), ends[0], arrow("w", "c", "left", direction="left")]
    found = agreement(marked(1, first, second))
    assert values(found.figures, "relation_f1", "relation_f1_shared_ends") == pytest.approx([2 / 3, 1])
    assert {label: each["f1"]["value"] for label, each in found.details["relations"].items()} == {
        "left": 1,
        "joined": 0,
    }


def test_direction_counts_unless_a_relation_is_mutual():
    ends = [span("Warsaw", "LOC", id="w"), span("Paris", "LOC", id="p")]
    for direction, f1 in (("right", 0), ("bi", 1)):
        answers = ([*ends, arrow(*pair, direction=direction)] for pair in ("wp", "pw"))
        assert agreement(marked(1, *answers)).figures["relation_f1"].value == f1


def read_set(name, part="export"):
    return ls_consensus.read(
        SHARED / "data" / name / f"{part}.json.gz", config=SHARED / "data" / name / "config.xml"
    )


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "pairwise", "gold"),
    [
        ("spans-entities", {"f1": 0.4609}, 0.80),
        # 29 of its spans include a neighbouring space. The published figure is on raw offsets.
        ("spans-opinions-zh", {"f1_untrimmed": 0.3283, "f1": 0.3295}, 0.62),
    ],
)
def test_public_sets(name, pairwise, gold):
    result = ls_consensus.analyze(read_set(name), reference=read_set(name, "truth"))
    figures = result.controls["answer"].agreement.figures
    assert {key: round(figures[key].value, 4) for key in pairwise} == pairwise
    assert result.reference_scores["answer"]["f1"].value >= gold
