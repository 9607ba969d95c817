"""English contractions, spelling variants, and the words that a clean read looks at."""

import re
from collections.abc import Iterator, Mapping
from functools import cache


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Words that are not said twice on purpose, as "very" and "had" are.
STUTTERED = _words("i i'm i've i'll i'd an the and but we we're they they're he he's she she's my it's")
# After these, "I, I" may be the end of one clause and the start of the next.
BEFORE_A_LAST_WORD = _words("and or than as do does did am is was have has can will oh")
# Of the two commas around a filler, one belongs to the sentence after an opening word, or before a clause.
OPENERS = _words("yes yeah yep no nah nope okay ok well oh right sure sorry thanks please now like know mean")
CLAUSE_STARTS = _words(
    "and but or because so which though although like yeah yes no i i'm we he she they it's you"
)
# After these, neither does.
TAKE_NO_COMMA = _words("a an the and but or because if that when of to in on at for with is was think")

_NEGATED = "is are was were has have had do does did could should would must need might"
_SUBJECTS = {
    "am": "i",
    "are": "you we they who what there",
    "is": "he she it that there here what who where how",
    "have": "i you we they could should would might must",
    "will": "i you he she it we they that there",
    "would": "i you he she we they",
}
_ENDINGS = {"am": "'m", "are": "'re", "is": "'s", "have": "'ve", "will": "'ll", "would": "'d"}
_IRREGULAR = (
    ("can't", "cannot", "can not"),
    ("won't", "will not"),
    ("shan't", "shall not"),
    ("gonna", "going to"),
    ("wanna", "want to"),
    ("gotta", "got to"),
    ("kinda", "kind of"),
    ("sorta", "sort of"),
)
SHORT_SPELLINGS = (
    ("ok", "okay", "o.k"),
    ("alright", "all right"),
    ("mr", "mr.", "mister"),
    ("mrs", "mrs.", "missus"),
    ("dr", "dr.", "doctor"),
)
# Each is a British letter sequence and the American one.
_REGULAR = "our/or is/iz ys/yz tre/ter bre/ber ll/l ence/ense grey/gray"
_OTHER = (
    "l/ll ae/e oe/e ogue/og oul/ol ous/us mme/m gem/gm gei/gi ough/ow sce/ske ph/f ium/um cos/coz pyj/paj "
    "tef/tif aero/air tred/tered is/ic llery/lry oeuvre/euver"
)
# Each of these is also right in the other variety, in another sense.
_TWO_SENSES = re.compile(
    r"licen[cs].*|met(er|re)s?|(ana|para|cata)ly[sz]es|chill?i.*|.*[^iao]meters?|.*ometers?"
)


def contractions() -> Iterator[tuple[str, ...]]:
    """Groups of equal phrases, each with a single word first."""
    yield from _IRREGULAR
    for verb in _NEGATED.split():
        yield f"{verb}n't", f"{verb} not"
    for verb, subjects in _SUBJECTS.items():
        for subject in subjects.split():
            yield subject + _ENDINGS[verb], f"{subject} {verb}"


def negations() -> Iterator[tuple[str, ...]]:
    """Groups such as "it's not", "it is not" and "it isn't", in which either pair may contract."""
    for verb, subjects in _SUBJECTS.items():
        negated = {"am": [], "will": ["won't"]}.get(verb, [f"{verb}n't"])
        for subject in subjects.split():
            yield (
                f"{subject}{_ENDINGS[verb]} not",
                f"{subject} {verb} not",
                *(f"{subject} {word}" for word in negated),
            )


@cache
def american_spellings() -> Mapping[str, str]:
    """By British spelling. Only pairs that follow a rule are kept: "cheque" and "check" are two words."""
    from whisper_normalizer.english import EnglishSpellingNormalizer

    listed = EnglishSpellingNormalizer().mapping
    return {uk: us for uk, us in listed.items() if _follows(uk, us, f"{_REGULAR} {_OTHER}")}


@cache
def respellings(variety: str) -> Mapping[str, str]:
    """The words that can be put into "british" or "american" spelling without knowing their sense."""
    pairs = [(uk, us) for uk, us in american_spellings().items() if _follows(uk, us, _REGULAR)]
    if variety == "american":
        return {uk: us for uk, us in pairs if not uk.endswith("lyses")}
    return {us: uk for uk, us in pairs if us.startswith("kilometer") or not _TWO_SENSES.fullmatch(us)}


def _follows(british: str, american: str, rules: str) -> bool:
    for old, new in _rules(rules):
        if old in british and american in (british.replace(old, new, 1), new.join(british.rsplit(old, 1))):
            return True
    return False


@cache
def _rules(rules: str) -> list[list[str]]:
    return [rule.split("/") for rule in rules.split()]
