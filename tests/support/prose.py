"""Simulated sentences, and simulated slips in them."""

_WORDS = """the of and to in was he that it with for on at by from they we her she had house water morning
garden letter window river mother horse table little great old long came went took found never not
village doctor winter bridge market evening brother kitchen carried opened walked heavy quiet yellow"""
WORDS = _WORDS.split()


def sentences(count, draw):
    return [" ".join(draw.choices(WORDS, k=draw.randint(6, 12))).capitalize() + "." for _ in range(count)]


def mistyped(text, rate, draw):
    """That share of the words get a wrong second letter."""
    return " ".join(word[0] + "x" + word[2:] if draw.random() < rate else word for word in text.split())
