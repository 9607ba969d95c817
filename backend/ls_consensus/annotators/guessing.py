"""People whose answers say little about the task: always the same, or no better than chance."""

from collections.abc import Iterator

import numpy as np

from ls_consensus.annotators.answer_table import AnswerTable
from ls_consensus.results import MIN_TASKS, AnnotatorWarning
from ls_consensus.stats.arrays import Floats, Ints

CONSTANT_SHARE = 0.95
# On a scale from chance (0) to what colleagues reach on the same tasks (1).
NEAR_CHANCE = 0.25
# Standard errors between someone and their colleagues: by luck, about one honest person in 1,000.
_CLEAR = 3.1
_TEAM_ABOVE_CHANCE = 0.15
_CHANCE_SAMPLE, _CHANCE_BATCH = 3000, 100
_SHOWN = 60


def constant_answers(table: AnswerTable) -> Iterator[AnnotatorWarning]:
    """One answer nearly every time, on tasks where colleagues clearly give it less often."""
    if not table.answers:
        return
    codes = int(table.code.max()) + 1
    keys, counts = np.unique(table.person * codes + table.code, return_counts=True)
    person = keys // codes
    usual = counts >= CONSTANT_SHARE * np.bincount(table.person)[person]
    for key in keys[usual & (table.tasks_done[person] >= MIN_TASKS)].tolist():
        who, code = divmod(key, codes)
        rows = table.rows_of(who)
        rows = rows[table.sizes[table.answer_set[rows]] > 1]
        if len(rows) < MIN_TASKS:
            continue
        answer_sets, own = table.answer_set[rows], table.code[rows] == code
        giving = (
            np.bincount(table.answer_set[table.code == code], minlength=len(table.sizes))[answer_sets] - own
        )
        others = giving / (table.sizes[answer_sets] - 1)
        # Where one answer is nearly always right, careful people give it nearly always too.
        outvoted = own & (others < 0.5)
        if outvoted.sum() < 5 or 1 - own.mean() > (1 - others.mean()) / 4:
            continue
        if not _clearly_positive((own - others).astype(float)) or not _is_borne_out(
            others, table.sizes[answer_sets]
        ):
            continue
        answer = _as_text(table, int(rows[own][0]))
        message = (
            f"Gave the same answer ({answer}) {own.sum():,} times out of {len(rows):,}. "
            f"On those tasks, {others.mean():.0%} of other people's answers are that one."
        )
        evidence = {"answer": answer, "times": int(own.sum()), "n": len(rows), "others": float(others.mean())}
        control = table.control.kind.control.name
        yield AnnotatorWarning(
            table.people[who],
            "constant_answer",
            message,
            control,
            evidence,
            table.task_ids(answer_sets[outvoted]),
        )


def near_chance(table: AnswerTable) -> Iterator[AnnotatorWarning]:
    """Accuracy close to what the same answers score on other tasks, and clearly below colleagues'."""
    right, size = table.leave_one_out[:, 0], table.leave_one_out[:, 1]
    scored = size > 0
    accuracy = right / np.where(scored, size, 1)
    colleagues = np.bincount(table.answer_set, scored)[table.answer_set] - scored
    scored &= colleagues > 0
    others = (np.bincount(table.answer_set, accuracy)[table.answer_set] - accuracy) / np.maximum(
        colleagues, 1
    )
    behind = np.bincount(table.person, (others - accuracy) * scored, len(table.people))
    for who in np.flatnonzero((table.tasks_done >= MIN_TASKS) & (behind > 0)).tolist():
        rows = table.rows_of(who)
        rows = rows[scored[rows]]
        if len(rows) < MIN_TASKS or not _clearly_positive(others[rows] - accuracy[rows]):
            continue
        own, usual = float(accuracy[rows].mean()), float(others[rows].mean())
        needed = (own - NEAR_CHANCE * usual) / (1 - NEAR_CHANCE)
        chance = _chance(table, rows, needed)
        # Where everybody is near chance, the fault lies with the task or the guideline.
        if chance < needed or usual - chance <= _TEAM_ABOVE_CHANCE * (1 - chance):
            continue
        message = (
            f"Scores {own:.0%} on {len(rows):,} answers. The same answers dealt to other tasks at random "
            f"score {chance:.0%}, and other people score {usual:.0%} on these tasks."
        )
        evidence = {"accuracy": own, "chance": chance, "others": usual, "n": len(rows)}
        tasks = table.task_ids(table.answer_set[rows[accuracy[rows] < others[rows]]])
        yield AnnotatorWarning(
            table.people[who], "near_chance", message, table.control.kind.control.name, evidence, tasks
        )


def _chance(table: AnswerTable, rows: Ints, needed: float) -> float:
    """A person's answers scored against the gold of others of their tasks, dealt at random.

    Scoring is costly, so it stops as soon as the score is plainly under what a warning needs.
    """
    kind, model = table.control.kind, table.control.model
    consensuses = table.control.consensuses
    generator = np.random.default_rng(kind.options.seed)
    scores: list[float] = []
    while len(scores) < _CHANCE_SAMPLE:
        dealt = generator.permutation(rows)[:_CHANCE_BATCH]
        pairs = zip(dealt.tolist(), table.answer_set[np.roll(dealt, 1)].tolist(), strict=True)
        scores += kind.score([(table.answers[row], consensuses[at].gold) for row, at in pairs], model)[
            :, 0
        ].tolist()
        if np.mean(scores) + 4 * (np.std(scores) + 0.05) / np.sqrt(len(scores)) < needed:
            break
        if np.mean(scores) < 0.05 and len(scores) >= _CHANCE_BATCH:  # as for free text: settled already
            break
    return float(np.mean(scores))


def _clearly_positive(differences: Floats) -> bool:
    return bool(differences.mean() > _CLEAR * differences.std(ddof=1) / np.sqrt(len(differences)))


def _is_borne_out(others: Floats, sizes: Ints) -> bool:
    """Whether colleagues give other answers on the same tasks as each other, not as scattered slips."""
    several = sizes > 2
    if several.sum() < MIN_TASKS:
        return True
    dissent, colleagues = 1 - others[several], sizes[several] - 1
    together = dissent * (dissent * colleagues - 1) / (colleagues - 1)
    return bool(dissent.mean() > 0.3 or together.mean() > 1.5 * dissent.mean() ** 2)


def _as_text(table: AnswerTable, row: int) -> str:
    control, index = table.control, int(table.answer_set[row])
    who = table.people[table.person[row]]
    votes = (slot.votes.get(who) for slot in control.kind.slots(control.consensuses[index]))
    text = " ".join(vote for vote in votes if vote)
    return f"“{text[:_SHOWN]}{'…' * (len(text) > _SHOWN)}”" if text else "nothing"
