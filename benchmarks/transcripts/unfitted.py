"""Word error on work unlike the fitted clips: long recordings, and translations.

python -m benchmarks.transcripts.unfitted
"""

import random
import re

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.transcripts.accuracy import consensuses_for, error_rates
from benchmarks.transcripts.projects import transcripts
from ls_consensus.kinds.text.network import shipped_weights
from ls_consensus.kinds.text.transcript import Tokenizer
from ls_consensus.slots import AnswerSet

SAMPLES, SAMPLE_SIZE = 100, 10
METHODS = ("sam+", "sam", "majority")


def golds(answer_sets, method, tasks=None):
    return [one.gold for one in consensuses_for(answer_sets, shipped_weights(), tasks, text_method=method)]


def spoken(texts):
    """Without tags, and with hyphens as spaces."""
    read = Tokenizer().read
    return [read([re.sub("<[^<>]*>|-", " ", text.text)]) for text in texts]


def report_interviews():
    answer_sets, references = transcripts("interviews")
    for services in ("12", "23", "13", "123"):
        chosen = [answer_set.only(set(services)) for answer_set in answer_sets]
        rates = {m: error_rates(spoken(golds(chosen, m)), spoken(references)) for m in METHODS[:2]}
        figures = "   ".join(f"{method} {100 * rate.mean():5.2f}" for method, rate in rates.items())
        better = np.sum(rates["sam+"] <= rates["sam"])
        print(
            f"interviews {'+'.join(services):16}{figures}   no worse on {better} of {len(chosen)}", flush=True
        )


def report_joined_clips(name, clips=50):
    """Simulated long recordings: the n-th answers of many clips, end to end. They fitted the weights."""
    answer_sets, references = transcripts(name)
    starts = range(0, 20 * clips, clips)

    def joined(texts):
        return Tokenizer().read([" ".join(text.text.strip() for text in texts)])

    truths = [joined(references[start : start + clips]) for start in starts]
    for people in (2, 3):
        long = []
        for start in starts:
            answers = zip(*(one.answers.values() for one in answer_sets[start : start + clips]), strict=False)
            long.append(
                AnswerSet(
                    answer_sets[start].task, dict(zip("abc"[:people], map(joined, answers), strict=False))
                )
            )
        figures = "   ".join(
            f"{m} {100 * error_rates(golds(long, m), truths).mean():5.2f}" for m in METHODS[:2]
        )
        print(f"{name} joined, {people} answers   {figures}", flush=True)


def most_central(answer_set):
    """The answer with the least word edit distance to the others."""
    texts = sorted(answer_set.answers.values())
    return min(texts, key=lambda one: sum(Levenshtein.normalized_distance(one.words, o.words) for o in texts))


def report_translations(name):
    answer_sets, references = transcripts(name)
    draw = random.Random(0)
    everything = range(len(answer_sets))
    sampled = [task for _ in range(SAMPLES) for task in draw.sample(everything, SAMPLE_SIZE)]
    for label, tasks, size in (("whole", everything, None), ("ten-task samples", sampled, SAMPLE_SIZE)):
        chosen = [answer_sets[task] for task in tasks]
        texts = {method: golds(chosen, method, size) for method in METHODS}
        texts["most central"] = list(map(most_central, chosen))
        truths = [references[task] for task in tasks]
        figures = "   ".join(f"{m} {100 * error_rates(own, truths).mean():5.2f}" for m, own in texts.items())
        print(f"{name:16}{label:18}{figures}", flush=True)


if __name__ == "__main__":
    report_interviews()
    report_joined_clips("speech-clean")
    report_translations("translations")
    report_translations("translations-2")
