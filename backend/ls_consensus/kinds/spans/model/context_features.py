"""Evidence from the text: how the same string, and the words in and around it, fared elsewhere."""

import numpy as np

from ls_consensus.kinds.spans.alignment.candidates import Candidates
from ls_consensus.kinds.spans.answer import document_text
from ls_consensus.kinds.spans.model.annotator_features import Features
from ls_consensus.kinds.spans.model.groups import ProjectSums
from ls_consensus.kinds.spans.tokens import token_extents
from ls_consensus.stats.arrays import Floats, Ints, logit, ranges, sums
from ls_consensus.stats.leave_one_out import combine_keys, hash_keys
from ls_consensus.stats.shrinkage import shrink

# How many cases it takes to move a rate halfway from the project's.
CONTEXT, TOKEN = 6.0, 3.0


class ContextFeatures:
    """For each candidate span, how spans with its words, length and surroundings fared in the project."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = c = candidates
        tokens = _TokenArray(c)
        first, last = tokens.first, tokens.last
        word, shape = tokens.words, tokens.shapes
        size = np.ceil(2 * np.log2(np.maximum(last - first + 1, 1))).astype(np.int64)
        contexts = {
            "label": c.label,
            "length": size.astype(np.uint64),
            "word before": word[first - 1],
            "word after": word[last + 1],
            "opening shapes": combine_keys(combine_keys(shape[first - 1], shape[first]), tokens.cuts_first),
            "closing shapes": combine_keys(combine_keys(shape[last], shape[last + 1]), tokens.cuts_last),
        }
        self._contexts = {name: c.by(keys) for name, keys in contexts.items()}
        self._all = c.by(np.zeros(c.count, dtype=np.uint64))
        place = combine_keys(combine_keys(c.task[c.answer_set], c.start), c.end)
        string = np.where([bool(quote) for quote in c.quotes], hash_keys(map(str.casefold, c.quotes)), place)
        self._string, self._labelled_string = c.by(string), c.by(combine_keys(string, c.label))
        self._tokens = tokens
        self._words = c.groups(word, tokens.answer_set)
        self._answer_sets = c.groups(np.zeros_like(c.task), np.arange(len(c.task)))
        self._owner, self._covered = ranges(first, last - first + 1)

    def features(self, real: Floats, project: ProjectSums) -> Features:
        ones = np.ones(len(real))
        total, count = self._all.sums(project, "real", real), self._all.sums(project, "all", ones)
        base = shrink(total.everywhere, count.everywhere, 0.6, 10)
        # Stopping inside a word is a slip of the mouse, unless most people do so alike.
        few = 2 * self.candidates.support <= self.candidates.team
        features = {"cuts a word": ((self._tokens.cuts_first | self._tokens.cuts_last) & few).astype(float)}
        for name, groups in self._contexts.items():
            part = groups.sums(project, f"real by {name}", real).everywhere
            whole = groups.sums(project, f"all by {name}", ones).everywhere
            features[name] = logit(shrink(part, whole, base, CONTEXT)) - logit(base)
        return features | self._strings(real, project) | self._coverage(real, project)

    def usual_counts(self, counts: Floats, project: ProjectSums) -> Floats:
        """How many spans a text of each answer set's length holds elsewhere in the project."""
        sizes = self._tokens.sizes
        found = self._answer_sets.sums(project, "spans", counts).elsewhere
        tokens = self._answer_sets.sums(project, "tokens", sizes).elsewhere
        usual: Floats = (found + 1) / (tokens + sizes) * sizes
        return usual

    def _strings(self, real: Floats, project: ProjectSums) -> Features:
        kept = self._labelled_string.sums(project, "real by string and label", real)
        dropped = self._labelled_string.sums(project, "false by string and label", 1 - real)
        any_label = self._string.sums(project, "real by string", real)
        counts = {
            "string kept": kept.elsewhere,
            "string dropped": dropped.elsewhere,
            "string labelled otherwise": any_label.everywhere - kept.everywhere,
        }
        return {name: np.log1p(np.clip(count, 0, 20)) for name, count in counts.items()}

    def _coverage(self, real: Floats, project: ProjectSums) -> Features:
        """How often these words are inside a span at all, counting where nobody marked them."""
        c, tokens = self.candidates, self._tokens
        inside = np.minimum(sums(self._covered, real[self._owner], len(tokens.words)), 1)
        part = self._words.sums(project, "inside by word", inside).everywhere
        whole = self._words.sums(project, "all by word", np.ones(len(inside))).everywhere
        odds = logit(shrink(part, whole, 0.4, TOKEN)) - logit(np.array(0.4))
        odds[tokens.blank] = 0
        return {
            "words inside": sums(self._owner, odds[self._covered], c.count)
            / (tokens.last - tokens.first + 1),
            "edge words inside": np.minimum(odds[tokens.first], odds[tokens.last]),
            "neighbours inside": np.maximum(odds[tokens.first - 1], odds[tokens.last + 1]),
        }


class _TokenArray:
    """All answer sets' tokens in a row, with blanks around each text. A span with no text is on a blank."""

    def __init__(self, candidates: Candidates) -> None:
        c = candidates
        words: list[str] = []
        places: list[Ints] = [np.zeros((4, 0), dtype=np.int64)]
        counts = []
        previous = None
        for number, answer_set in enumerate(c.answer_sets):
            text = document_text(answer_set.answers) or ""
            if text != previous:  # Leaving each annotator out in turn repeats a text.
                extents = token_extents(text)
                padded = ["", "", *(text[start:end] for start, end in extents), ""]
                bounds = np.array([(0, 0), (0, 0), *extents, (len(text), len(text))]).T
            previous = text
            at = slice(c.borders[number], c.borders[number + 1])
            places.append(_locate(c.start[at], c.end[at], bounds, len(words)))
            words += padded
            counts.append(len(padded))
        self.first, self.last, self.cuts_first, self.cuts_last = np.concatenate(places, axis=1)
        self.answer_set = np.repeat(np.arange(len(counts)), counts)
        self.sizes = np.array(counts, dtype=float)
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        which = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
        self.words, self.shapes = hash_keys(numbers)[which], hash_keys(map(_shape, numbers))[which]
        self.blank = which == 0


def _locate(starts: Ints, ends: Ints, bounds: Ints, offset: int) -> Ints:
    """Each span's first and last token, and whether it starts or ends inside one."""
    first, last = bounds[1].searchsorted(starts, "right"), bounds[0][:-1].searchsorted(ends) - 1
    found = first <= last
    first, last = np.where(found, first, 1), np.where(found, last, 1)
    return np.array(
        [first + offset, last + offset, found & (bounds[0][first] < starts), found & (bounds[1][last] > ends)]
    )


def _shape(word: str) -> str:
    if not word[:1].isalnum():
        return word
    return "0" if word[0].isdigit() else "AA" if word.isupper() else "Aa" if word[0].isupper() else "a"
