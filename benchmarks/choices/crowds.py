"""Simulated crowds of many shapes, most of which break an assumption of the annotator model."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Crowd:
    tasks: int = 1000
    people: int = 30
    overlap: int = 5
    labels: int = 2
    skill: tuple[float, float] = (0.4, 0.9)  # how often a person knows the answer, and does not guess
    skew: float = 1.0  # each label is this many times as common as the next
    guessers: float = 0.0  # the share of people who always guess
    constant: float = 0.0  # and of those who always give the first label
    contrary: float = 0.0  # and of those who give the label after the right one
    habit: float = 50.0  # the lower, the more each person's guesses lean to a few labels
    hard: float = 0.0  # the share of tasks that look like another label
    pull: float = 0.4  # how often such a task misleads a person
    one_sided: bool = False  # only tasks of the first label are hard
    clique: float = 0.0  # the share of people whom those tasks mislead far more than the rest
    neighbours: bool = False  # errors fall beside the right label, as on a scale
    murky: float = 0.0  # two labels on a continuum: the spread of tasks across the line between them
    tail: float = 0.0  # the higher, the more of the work a few people do

    def draw(self, seed: int) -> tuple[list[dict[str, int]], list[int]]:
        """Each task's labels by annotator, and the right labels."""
        rng = np.random.default_rng(seed)
        shares = self.skew ** -np.arange(self.labels, dtype=float)
        truth = rng.choice(self.labels, self.tasks, p=shares / shares.sum())
        activity = -self.tail * np.log(np.arange(1, self.people + 1))
        who = np.argsort(-activity - rng.gumbel(size=(self.tasks, self.people)), axis=1)[:, : self.overlap]
        given = self._answers(rng, who, self._seen(rng, who, truth))
        units = [dict(zip(map(str, w), g, strict=True)) for w, g in zip(who, given.tolist(), strict=True)]
        return units, truth.tolist()

    def _seen(self, rng: np.random.Generator, who: np.ndarray, truth: np.ndarray) -> np.ndarray:
        hard = (rng.random(self.tasks) < self.hard) & ((truth == 0) | (not self.one_sided))
        decoy = (truth + rng.integers(1, self.labels, self.tasks)) % self.labels
        pull = np.full(self.people, self.pull)
        if self.clique:
            pull = np.where(rng.permutation(self.people) < self.clique * self.people, 0.85, 0.1)
        if self.murky:
            place = np.where(truth == 0, -1.3, 0.8) + rng.normal(0, self.murky, self.tasks)
            return (
                place[:, None] + rng.normal(0, 0.3, self.people)[who] + rng.normal(size=who.shape) > 0
            ) * 1
        misled = hard[:, None] & (rng.random(who.shape) < pull[who])
        return np.where(misled, decoy[:, None], truth[:, None])

    def _answers(self, rng: np.random.Generator, who: np.ndarray, seen: np.ndarray) -> np.ndarray:
        role = (rng.permutation(self.people) + 0.5) / self.people
        skill = np.where(role < self.guessers, 0, rng.uniform(*self.skill, self.people))
        habits = rng.dirichlet(np.full(self.labels, self.habit), self.people).cumsum(axis=1)
        guess = (rng.random(who.shape)[..., None] > habits[who]).sum(axis=2)
        if self.neighbours:
            guess = seen + np.rint(rng.normal(0, 1.1, who.shape)).astype(int)
        given = np.where(rng.random(who.shape) < skill[who], seen, guess.clip(0, self.labels - 1))
        given = np.where(role[who] > 1 - self.contrary, (given + 1) % self.labels, given)
        return np.where(role[who] > 1 - self.constant, 0, given)


CROWDS = {
    "ordinary": Crowd(),
    "equals": Crowd(skill=(0.6, 0.6), overlap=3, labels=3),
    "experts": Crowd(skill=(0.88, 0.97), people=5, overlap=3, labels=4),
    "two people": Crowd(people=2, overlap=2, labels=3, skill=(0.6, 0.9), tasks=300),
    "two a task": Crowd(people=8, overlap=2, labels=3, skew=2),
    "one a task": Crowd(people=8, overlap=1, labels=3, skill=(0.75, 0.9)),
    "ten tasks": Crowd(tasks=10, people=3, overlap=3, labels=3),
    "forty tasks": Crowd(tasks=40, people=6, overlap=3, labels=4),
    "passers-by": Crowd(tasks=400, people=1000, labels=4),
    "long tail": Crowd(people=200, tail=1.2, labels=5, guessers=0.2),
    "guessers": Crowd(guessers=0.5, labels=3, overlap=7),
    "constant": Crowd(constant=0.3, labels=3),
    "contrary": Crowd(contrary=0.25),
    "habits": Crowd(habit=0.4, skill=(0.2, 0.8), labels=3),
    "rare label": Crowd(skew=20, skill=(0.6, 0.95), overlap=3),
    "skewed": Crowd(skew=3, labels=5),
    "weak": Crowd(skill=(0.05, 0.4), overlap=9),
    "many labels": Crowd(labels=60, skew=1.05, overlap=3),
    "scale": Crowd(labels=5, neighbours=True, skill=(0, 0.6)),
    "hard tasks": Crowd(hard=0.3, labels=3, skill=(0.7, 0.95), overlap=7),
    "one-sided": Crowd(hard=0.3, one_sided=True, skew=4, pull=0.3, overlap=10, skill=(0.3, 0.95)),
    "one-sided, few": Crowd(hard=0.3, one_sided=True, skew=4, overlap=5, skill=(0.3, 0.95), tail=1),
    "continuum": Crowd(murky=0.9, skew=3.5, skill=(0.7, 1), overlap=7, tail=1),
    "continuum, rare": Crowd(murky=0.9, skew=9, skill=(0.7, 1), overlap=9, tail=1),
    "clique": Crowd(hard=0.3, one_sided=True, skew=4, clique=0.3, overlap=9, skill=(0.5, 0.9)),
    "clique, both ways": Crowd(hard=0.4, clique=0.3, labels=3, overlap=7, skill=(0.5, 0.9)),
}
