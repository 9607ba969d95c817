"""Sets of paths, and the one set that the evidence on their nodes comes to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ls_consensus.kinds.choices.codec import Path

Chosen = frozenset[Path]
Merit = tuple[float, float, int]  # a node's probability, then what breaks ties

ROOT: Path = ()


@lru_cache(maxsize=4096)
def nodes_of(chosen: Chosen) -> Chosen:
    """The paths with all their ancestors."""
    return frozenset(path[:depth] for path in chosen for depth in range(1, len(path) + 1))


def leaves_of(paths: Sequence[Path]) -> tuple[Path, ...]:
    """Without those that are an ancestor of another."""
    inner = {path[:depth] for path in paths for depth in range(1, len(path))}
    return tuple(path for path in paths if path not in inner)


def with_parents(chosen: Chosen, listed: Iterable[Path]) -> Chosen:
    """Adds each parent whose listed children are all chosen, as the editor does."""
    children: dict[Path, set[Path]] = {}
    for path in listed:
        children.setdefault(path[:-1], set()).add(path)
    full = set(chosen)
    for node in sorted(nodes_of(chosen) & children.keys(), key=len, reverse=True):
        if children[node] <= full:
            full.add(node)
    return frozenset(full)


def distance(one: Chosen, other: Chosen) -> float:
    """Jaccard's distance between two answers' nodes, so that a shared ancestor earns part credit."""
    if one == other:
        return 0.0
    one, other = nodes_of(one), nodes_of(other)
    return len(one ^ other) / len(one | other)


def settle(answers: Sequence[Chosen], merit: Mapping[Path, Merit], most: int, none_occurs: bool) -> Chosen:
    """At most `most` paths through the nodes of `merit`. A node likelier than not is kept.

    Where people split between branches but most did go on, the best branch is taken: they did not
    say that the answer ends there. In a project where some tasks have no label, stray ticks are
    not enough for that, and the branch must be likelier than having none.
    """
    children: dict[Path, list[Path]] = {}
    for node in sorted(merit, key=merit.__getitem__, reverse=True):
        children.setdefault(node[:-1], []).append(node)
    ends, waiting = [], [ROOT]
    while waiting:
        node = waiting.pop()
        here = [answer for answer in answers if node == ROOT or node in nodes_of(answer)]
        stopped = sum(node in answer if node else not answer for answer in here)
        below = children.get(node, [])
        kept = [child for child in below if merit[child][0] > 0.5]
        if below and not kept and 2 * stopped < len(here):
            none = math.prod(1 - merit[child][0] for child in below)
            kept = below[:1] if node or not none_occurs or merit[below[0]][0] > none else []
        if node and (not kept or _listed_with_children(node, here)):
            ends.append(node)
        waiting += kept
    # Branches compete from the root down, so that the best path runs through the best ancestors.
    ends.sort(key=lambda path: [merit[path[:depth]] for depth in range(1, len(path) + 1)], reverse=True)
    return frozenset(ends[:most])


def _listed_with_children(node: Path, answers: Iterable[Chosen]) -> bool:
    """Whether most of those who went below the node also listed the node itself."""
    depth = len(node)
    deeper = [a for a in answers if any(len(path) > depth and path[:depth] == node for path in a)]
    return 2 * sum(node in answer for answer in deeper) > len(deeper)
