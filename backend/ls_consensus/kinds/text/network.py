"""The small fitted networks behind sam+, and the file that holds their weights."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from typing import NamedTuple, Self

import numpy as np

from ls_consensus.errors import ConsensusError
from ls_consensus.records import Json
from ls_consensus.stats.arrays import Bools, Floats, Ints

FORMAT = 1
WEIGHTS_FILE = "weights.json"
_CHUNK = 4096  # cases at a time, which keeps the work in the processor's cache

Features = Mapping[str, Floats | Ints | Bools]


@dataclass(frozen=True)
class Network:
    """One hidden layer beside a linear term. Inputs are clipped to the range that it was fitted on."""

    names: tuple[str, ...]
    low: Floats
    high: Floats
    hidden: Floats  # units by inputs
    hidden_bias: Floats
    output: Floats
    linear: Floats
    bias: Floats

    def __call__(self, features: Features) -> Floats:
        columns = [features[name] for name in self.names]
        scores = np.empty(len(columns[0]))
        for start in range(0, len(scores), _CHUNK):
            inputs = np.array([column[start : start + _CHUNK] for column in columns], dtype=float)
            np.clip(inputs, self.low[:, None], self.high[:, None], out=inputs)
            units = self.hidden @ inputs
            units += self.hidden_bias[:, None]
            np.maximum(units, 0, out=units)
            scores[start : start + _CHUNK] = self.output @ units + self.linear @ inputs + self.bias
        return scores

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        return cls(tuple(stored["names"]), *(np.array(stored[part.name]) for part in fields(cls)[1:]))


class SamPlusWeights(NamedTuple):
    """The networks, each of which reads the output of those before it."""

    vote: Network  # how far to trust one person in one slot
    option: Network  # which value is right
    revision: Network  # the same again, knowing how the neighbouring slots came out
    task: Network  # the gold's word error
    assisted: Network  # which value is right, where a model votes or people edited its draft

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        if stored["format"] != FORMAT:
            raise ConsensusError(f"The transcript weights have format {stored['format']}, not {FORMAT}.")
        return cls(*(Network.from_json(stored[name]) for name in cls._fields))


@cache
def shipped_weights() -> SamPlusWeights:
    return SamPlusWeights.from_json(json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes()))


def sigmoid(scores: Floats) -> Floats:
    odds_against: Floats = np.exp(-np.clip(scores, -30, 30))
    return 1 / (1 + odds_against)
