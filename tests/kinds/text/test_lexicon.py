import pytest
import wordfreq

from ls_consensus.kinds.text import lexicon


@pytest.mark.parametrize("language", ["en", "el"], ids=["stored whole", "stored by endings"])
def test_a_list_is_that_of_wordfreq(language):
    bins = wordfreq.get_frequency_list(language)[:750]
    assert lexicon.frequencies(language) == {
        w: 9 - rank / 100 for rank, words in enumerate(bins) for w in words
    }


def test_every_language_is_there_and_no_other():
    assert lexicon._common_words().keys() == wordfreq.available_languages().keys()
    with pytest.raises(KeyError):
        lexicon.frequencies("xx")
