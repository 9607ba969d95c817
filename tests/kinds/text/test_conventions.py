from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ls_consensus.kinds.text.style import Conventions
from ls_consensus.style import Style

DEFAULT = Conventions(None)


def styled(**settings):
    return Conventions(Style.of({"version": 1, "language": "en", **settings}))


def harmonized(texts, conventions=DEFAULT):
    return [text for (text,) in conventions.harmonize([(text,) for text in texts])]


def restyled(text, **settings):
    return "|".join(styled(**settings).restyle([text]))


@pytest.mark.parametrize(
    "texts",
    [
        ["born in nineteen eighty four in Leeds", "born in 1984 in Leeds"],
        ["in nineteen oh five and twenty twenty", "in 1905 and 2020"],
        ["a rise of 10% this year", "a rise of ten percent this year", "a rise of 10% this year"],
        ["It cost two dollars and fifty cents.", "It cost $2.50."],
        ["two point five million euros in the nineties", "€2.5 million in the '90s"],
        ["at five thirty on the twenty-first", "at 5:30 on the 21st"],
        ["call five five five now", "call 555 now"],
        ["it was minus five outside", "it was -5 outside"],
        ["a hundred men", "a 100 men", "100 men", "a hundred men"],
        ["1,000 people", "1000 people", "1,000 people"],
        ["Twenty-one. Yes", "21. Yes"],
        ["what color is it", "what colour is it"],
        ["Okay, Mr. Lee", "OK, Mister Lee", "Okay, Mr. Lee"],
        ["I can't go", "I cannot go", "I can not go"],
        ["It isn't here", "It is not here", "It's not here", "It isn't here"],
        ["il a vingt et un ans et cinq pour cent de plus", "il a 21 ans et 5 % de plus"],
        ["das sind einundzwanzig Leute", "das sind 21 Leute"],
    ],
    ids=lambda texts: texts[0],
)
def test_equal_forms_become_the_first_in_any_order(texts):
    for order in permutations(texts):
        assert harmonized(order) == [texts[0]] * len(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["it was -5 outside", "it was five outside"],
        ["up 10% now", "up ten now"],
        ["we paid $5", "we paid five euros"],
        ["fifteen of them", "50 of them"],
        ["a hundred or 7", "one hundred or 7"],
        ["hundreds came", "100 came"],
        ["the COVID-19 ward", "the covid nineteen ward"],
        ["we saw Grey and Mr. Grey", "we saw Gray and Mr. Gray"],
        ["I sent a cheque", "I sent a check"],
        ["it's here", "its here"],
        ["um I think", "I think"],
        ["the [ten] door", "the [10] door"],
        ["twenty\none", "21"],
        ["to jest ten dom który widzę", "to jest 10 dom który widzę"],
        ["le centre de la ville est très beau", "le center de la ville est très beau"],
    ],
    ids=lambda texts: texts[0],
)
def test_real_differences_stay(texts):
    assert harmonized(texts) == texts


def test_a_form_is_taken_only_where_somebody_typed_it():
    texts = ["it's 1 of them, one of us, as it is"] * 2 + ["it is 1 of them, one of us, as it is"]
    assert harmonized(texts) == [texts[0]] * 3


def test_a_task_keeps_to_its_usual_form():
    texts = ["my neighbour, the colour, the flavor", "my neighbour, the color, the flavour"]
    assert harmonized(texts) == ["my neighbour, the colour, the flavour"] * 2


def test_unchanged_answers_come_back_as_they_are_and_entries_stay_apart():
    answers = [("ten men", "came"), ("10 men", "came"), ("ten men", "came")]
    result = DEFAULT.harmonize(answers)
    assert result[0] is answers[0] and result[1] == answers[0]


@pytest.mark.parametrize(
    ("settings", "texts"),
    [
        ({"numbers": "exact"}, ["ten men", "10 men"]),
        ({"spelling": "exact"}, ["the colour", "the color"]),
        ({"contractions": "exact"}, ["I don't", "I do not"]),
        ({"read": "verbatim"}, ["I don't", "I do not"]),
    ],
)
def test_a_style_can_make_a_convention_count(settings, texts):
    assert harmonized(texts, styled(**settings)) == texts != harmonized(texts)


def test_a_styles_form_beats_the_majority():
    texts = ["the twenty second catalog"] * 2 + ["the 22nd catalogue"]
    assert set(harmonized(texts, styled(numbers="digits", spelling="british"))) == {texts[2]}
    assert set(harmonized(["1984", "1984", "nineteen eighty-four"], styled(numbers="words"))) == {
        "nineteen eighty-four"
    }


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("um I think uh it works", "I think it works"),
        (
            "And, uh, are you in? Um, why? Okay, um, yes. It works, uh.",
            "And are you in? Why? Okay, yes. It works.",
        ),
        ("Stop. Um… Your turn? It was, um... closed.", "Stop. Your turn? It was closed."),
        ('"Um, yes," he said (um) to m- me.', '"Yes," he said to me.'),
        ("S1: Uh, no, um\nS2: I- I- I went. The, the end", "S1: No\nS2: I went. The end"),
        (
            "we've, uh, managed it in, um, in July, uh, but 25, uh, 30",
            "we've managed it in, in July, but 25, 30",
        ),
        ("apples, uh, pears, um, plums", "apples, pears, plums"),
        ("I-I was at, uh… Uh, we left. I'm- I'm here", "I was at… We left. I'm here"),
        ("A place. uh it works", "A place. It works"),
        ("Um.", ""),
    ],
)
def test_a_clean_read_mends_what_is_left(typed, clean):
    assert restyled(typed, read="clean") == clean


@pytest.mark.parametrize(
    "text",
    [
        "Uh-huh. Uh huh. Uh-oh, 5 mm, the ER, tell 'er.",
        "John and I, I mean, had had a very very good pre- and post-war life",
        "[um] <uh>",
        "most of it- It's late",
    ],
)
def test_a_clean_read_keeps_what_has_meaning(text):
    assert restyled(text, read="clean") == text


def test_fillers_belong_to_their_language():
    assert restyled("Äh, er kommt um acht", language="de", read="clean") == "Er kommt um acht"
    assert restyled("嗯，我们走", language="zh", read="clean", fillers=["嗯"]) == "我们走"


def test_omitted_tags_leave_the_sentences_marks():
    assert restyled("<laugh> So <laugh>. No [Noise], right", omit=["<laugh>", "[noise]"]) == "So. No, right"


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("twenty-one, ten percent, five dollars, twenty pounds", "21, 10%, $5, 20 pounds"),
        ("in nineteen eighty four, forty thousand or two million", "in 1984, 40,000 or 2 million"),
        ("three, a couple hundred, a twenty second pause, nineteen twenty, Twelve Angry Men", None),
        ("between one hundred and two hundred", None),
    ],
)
def test_digits_are_written_only_where_beyond_doubt(typed, written):
    assert restyled(typed, numbers="digits") == (written or typed)


def test_a_variety_of_spelling_spares_names_addresses_and_words_with_two_senses():
    spared = ", Pearl Harbor, www.color.com, a meter, a license, a check"
    assert restyled("color, traveled" + spared, spelling="british") == "colour, travelled" + spared
    assert restyled("the centre's grey analyses", spelling="american") == "the centre's gray analyses"


def test_equivalents_are_whole_words_in_any_script():
    equivalents = {"okay": ["ok", "o.k."], "Doctor": ["dr."], "[unclear]": ["<unk>"], "क": ["ख"]}
    typed = "OK, it's O.K. We see Dr. Lee's book. <unk> खाना ख"
    assert (
        restyled(typed, equivalents=equivalents)
        == "Okay, it's okay. We see Doctor Lee's book. [unclear] खाना क"
    )


def test_the_glossary_mends_capitals_and_near_misses_but_no_real_word():
    glossary = ["Okonkwo", "Rose"]
    assert restyled("okonkwo rose", glossary=glossary) == "Okonkwo rose"
    texts = ["ask Okonkwo and Rose", "ask Okonko and rose", "ask Okonko and Ross"]
    assert harmonized(texts, styled(glossary=glossary)) == [texts[0], texts[0], "ask Okonkwo and Ross"]
    drugs = ["take prednisone", "take prednisolone"]
    assert harmonized(drugs, styled(glossary=["prednisone"])) == drugs


PIECES = "um Uh I i the a hundred 100 twenty one first 5 % $ - -5 , . ... ( ) \" ' ’ \n it is it's not 1,000 "
PIECES += "colour color Mr. mister point oh million dollars and cents nineteen 90s ² ٣ İ 好 [x] < Okonkwo ok"
TEXTS = st.lists(st.sampled_from([*PIECES.split(" "), *" " * 30]), max_size=24).map("".join)
STRICT = styled(
    read="clean", numbers="digits", glossary=["Okonkwo"], omit=["...", "[x]"], equivalents={"O.K.": "ok"}
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(TEXTS, min_size=2, max_size=4), st.sampled_from([DEFAULT, STRICT]))
def test_any_text_keeps_its_lines_and_order_plays_no_part(texts, conventions):
    result = harmonized(texts, conventions)
    assert harmonized(texts[::-1], conventions) == result[::-1]
    assert [text.count("\n") for text in result] == [text.count("\n") for text in texts]
    assert all(new.count("\n") == text.count("\n") for text in texts for new in conventions.restyle([text]))
