"""A recogniser as a witness and as a draft.

python -m benchmarks.transcripts.witness [TRANSCRIPTS.json...]

The network for models was fitted without the tasks of speech-models that are scored here. Each file maps
task ids to the text of another recogniser, on which nothing is fitted.
"""

import argparse
import gc
import json
import random
from dataclasses import replace
from pathlib import Path

import ls_consensus
from benchmarks.shared_sets import read_set
from benchmarks.transcripts.accuracy import consensuses_for, error_rates
from benchmarks.transcripts.assisted_projects import HELD_OUT, MODEL, SET, predictions, read
from benchmarks.transcripts.projects import transcripts
from ls_consensus.kinds.text.network import shipped_weights
from ls_consensus.slots import AnswerSet

CROWDS = (1, 2, 3)


def word_error(answer_sets, references):
    golds = [consensus.gold for consensus in consensuses_for(answer_sets, shipped_weights())]
    return 100 * error_rates(golds, references).mean()


def report_witness(name, texts):
    """`texts` are the model's, by the index of the task; None for people alone."""
    answer_sets, references = transcripts(SET)
    truths, figures = [references[task] for task in texts], []
    for people in CROWDS:
        project = []
        for task, text in texts.items():
            answers = dict(list(answer_sets[task].answers.items())[:people])
            project.append(
                AnswerSet(answer_sets[task].task, answers | ({} if text is None else {MODEL: text}))
            )
        figures.append(f"{people}: {word_error(project, truths):5.2f}")
    alone = "     " if None in texts.values() else f"{100 * error_rates(texts.values(), truths).mean():5.2f}"
    print(f"{name:20}{len(texts):4} tasks   alone {alone}   with people  {'  '.join(figures)}", flush=True)


def report_drafts():
    project, reference = read_set("speech-corrected")
    result = ls_consensus.analyze(project, reference=reference)
    answer_sets, truths = result.controls["answer"].answer_sets, result.references["answer"]
    references = [truths[one.task.id] for one in answer_sets]
    unaware = [replace(one, drafts={}) for one in answer_sets]
    aware, plain = (word_error(sets, references) for sets in (answer_sets, unaware))
    print(f"speech-corrected: {aware:.2f}, or {plain:.2f} without knowing of the drafts")
    ranked = sorted(
        ls_consensus.analyze(project).annotators,
        key=lambda one: one.controls["answer"]["gold"]["accuracy"].value,
    )
    print("Editors, worst first:", *(f"{one.id}{'!' * bool(one.warnings)}" for one in ranked), flush=True)


def report_useless_model():
    """Through `analyze`, which keeps such a model from voting."""
    project, reference = _first_tasks("zipformer-clean", people=2)
    shuffled = random.Random(0).sample([task.predictions for task in project.tasks], HELD_OUT)
    tasks = tuple(
        task._replace(predictions=other) for task, other in zip(project.tasks, shuffled, strict=True)
    )
    errors = []
    for models in ((), "all"):
        result = ls_consensus.analyze(
            replace(project, tasks=tasks), ls_consensus.Options(models=models), reference=reference
        )
        consensuses, truths = result.controls["answer"].consensuses, result.references["answer"]
        errors.append(
            100
            * error_rates(
                [c.gold for c in consensuses], [truths[c.answer_set.task.id] for c in consensuses]
            ).mean()
        )
    print("Two people: {:.2f}; with shuffled transcripts as a witness: {:.2f}".format(*errors), flush=True)


def report_replay():
    project, reference = _first_tasks("zipformer-0dB", people=7)
    options = ls_consensus.Options(models="all", max_annotators=7)
    for point in ls_consensus.replay(project, options, costs=[0.03, 0.05], reference=reference).rule:
        print(f"Replay, 0 dB, cost {point.cost}: {point.annotations:.2f} people, {100 * point.error:.2f}")


def _first_tasks(model, people):
    project, reference = read_set(SET)
    tasks = tuple(
        task._replace(
            annotations=task.annotations[:people],
            predictions=tuple(one for one in task.predictions if one.model_version == model),
        )
        for task in project.tasks[:HELD_OUT]
    )
    return replace(project, tasks=tasks), reference


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    gc.disable()
    report_drafts()
    for name, texts in predictions().items():
        report_witness(name, dict(enumerate(texts[:HELD_OUT])))
    report_witness("no model", dict.fromkeys(range(HELD_OUT)))
    for path in files:
        given, ids = json.loads(path.read_text()), [str(one.task.id) for one in transcripts(SET)[0]]
        texts = {task: read([given[id]]) for task, id in enumerate(ids) if id in given}
        report_witness(path.stem, texts)
        report_witness("no model", dict.fromkeys(texts))
    report_useless_model()
    report_replay()


if __name__ == "__main__":
    main()
