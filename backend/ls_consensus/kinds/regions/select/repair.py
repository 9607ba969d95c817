"""Repairs where the gold has taken its regions from different people's cuts of one stretch."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import regex

from ls_consensus.kinds.regions.alignment.clusters import RegionCluster, same_stuff
from ls_consensus.kinds.regions.region import Region


def writers_of_hole(whole: RegionCluster, pieces: Sequence[RegionCluster]) -> set[str]:
    """Who wrote the words that a cluster has and its pieces in the gold leave out."""
    around = [whole, *whole.touching]
    held = _vocabulary(r for cluster in around if cluster.gold is not None for r in cluster.members.values())
    missing = set(_words(max(whole.members.values(), key=lambda region: len(region.text)))) - held
    # Other spellings of the same words leave no hole.
    spare_characters = whole.characters - sum(piece.characters for piece in pieces)
    if not missing or spare_characters < len("".join(missing)):
        return set()
    people = {who for cluster in around for who in cluster.members}
    written = {who: _vocabulary(c.members[who] for c in around if who in c.members) for who in people}
    return {who for who, words in written.items() if 2 * len(missing & words) >= len(missing)}


def drop_echoes(clusters: Sequence[RegionCluster], people: int) -> None:
    """Drop a minority's region if those who cover it have their words for it in the gold already."""

    @cache
    def overdrawn(who: str, covering: tuple[RegionCluster, ...]) -> set[str]:
        """The person's words here that the gold around has more often than they wrote them."""
        own = Counter(word for cluster in covering for word in _words(cluster.members[who]))
        around = {other for cluster in covering for other in (cluster, *cluster.touching)}
        held = Counter(word for other in around if other.gold is not None for word in _words(other.central))
        return {word for word in own if held[word] > own[word]}

    for cluster in clusters:
        if cluster.gold is None or cluster.choice or not cluster.covers or 2 * len(cluster.members) > people:
            continue
        words, covering = set(_words(cluster.central)), cluster.marked_by() - cluster.members.keys()
        echoes = sum(words <= overdrawn(who, tuple(cluster.covers[who])) for who in covering)
        if words and echoes and 2 * echoes >= len(covering):
            cluster.gold = None
            overdrawn.cache_clear()


def part_segments(clusters: Iterable[RegionCluster]) -> None:
    """Two gold segments meet halfway, where none of the people who drew them let theirs overlap."""
    for cluster in clusters:
        for other in cluster.touching:
            one, two = cluster.gold, other.gold
            if one is None or two is None or cluster.lies_in or other.lies_in or not one.is_audio:
                continue
            if any(each.choice and each.choice.edges for each in (cluster, other)):
                continue
            (start, end), (later_start, later_end) = one.numbers, two.numbers
            if start < later_start < end < later_end and same_stuff(one, two):
                middle = round((later_start + end) / 2, 8)
                cluster.gold, other.gold = one.between(start, middle), two.between(middle, later_end)


def _words(region: Region) -> list[str]:
    return regex.findall(r"\w+", region.text.casefold())  # `re` would cut words at their combining marks


def _vocabulary(regions: Iterable[Region]) -> set[str]:
    return {word for region in regions for word in _words(region)}
