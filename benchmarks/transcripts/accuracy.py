"""Word error and confidence. Each speech set is scored with weights fitted on the other alone.

python -m benchmarks.transcripts.accuracy [--no-peer]
"""

import argparse
import gc
from itertools import pairwise

import jiwer
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.transcripts.fit import fit_weights
from benchmarks.transcripts.projects import SPEECH, examples, transcripts
from ls_consensus.kinds.text.kind import TextKind
from ls_consensus.kinds.text.network import shipped_weights
from ls_consensus.kinds.text.transcript import Tokenizer, scoring_words
from ls_consensus.options import Options
from ls_consensus.records import Control
from ls_consensus.slots import AnswerSet

BINS = 10


def consensuses_for(answer_sets, weights, tasks=None, **options):
    """With `tasks`, the answer sets are cut into projects of that many."""
    kind = TextKind(Control("answer", "textarea", "item"), Options(**options), weights)
    size = tasks or len(answer_sets)
    return [
        consensus
        for start in range(0, len(answer_sets), size)
        for consensus in kind.learn(answer_sets[start : start + size])[1]
    ]


def error_rates(golds, references):
    texts = ([" ".join(scoring_words(text)) for text in side] for side in (references, golds))
    return np.array([jiwer.wer(reference, gold) for reference, gold in zip(*texts, strict=True)])


def unwritten_pairs(consensuses):
    """Of 1,000 pairs of neighbouring words in the gold, how many are in no answer as it was typed."""
    unwritten = total = 0
    for consensus in consensuses:
        typed = {pair for text in consensus.answer_set.answers.values() for pair in pairwise(text.words)}
        unwritten += sum(pair not in typed for pair in pairwise(consensus.gold.words))
        total += max(len(consensus.gold.words) - 1, 0)
    return 1000 * unwritten / total


def report_errors(name, weights, peer):
    answer_sets, references = transcripts(name)
    runs = {
        "majority": {"text_method": "majority"},
        "sam": {"text_method": "sam"},
        "sam+": {},
        "sam+, no word frequency": {"word_frequency": False},
        "sam+, ten-task projects": {"tasks": 10},
    }
    golds = {
        label: [consensus.gold for consensus in consensuses_for(answer_sets, weights, **run)]
        for label, run in runs.items()
    }
    if peer:
        from benchmarks.transcripts.peer import run_rover

        read = Tokenizer().read
        golds["ROVER"] = [read([text]) for text in run_rover(answer_sets)[0]]
    for label, texts in golds.items():
        print(f"{name:14}{label:26}WER {100 * error_rates(texts, references).mean():6.2f}", flush=True)


def report_confidence(name, weights):
    answer_sets, references = transcripts(name)
    for people in (2, 3, 7):
        first = [
            AnswerSet(answer_set.task, dict(list(answer_set.answers.items())[:people]))
            for answer_set in answer_sets
        ]
        consensuses = consensuses_for(first, weights)
        expected = np.array([consensus.expected_error for consensus in consensuses])
        rates = error_rates([consensus.gold for consensus in consensuses], references)
        misses = expected - np.minimum(rates, 1)
        gap = np.mean([abs(misses[tasks].mean()) for tasks in np.array_split(np.argsort(expected), BINS)])
        print(
            f"{name:14}{f'first {people} annotators':26}WER {100 * rates.mean():6.2f}   "
            f"gap {100 * gap:.1f} points   AUC {roc_auc_score(rates > 0.1, expected):.3f}   "
            f"unwritten pairs {unwritten_pairs(consensuses):.1f}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peer", action="store_true", help="leave out ROVER, which takes minutes")
    peer = not parser.parse_args().no_peer
    gc.disable()
    for name, other in (SPEECH, SPEECH[::-1]):
        weights = fit_weights(examples(other))
        report_errors(name, weights, peer)
        report_confidence(name, weights)
    report_errors("translations", shipped_weights(), peer)


if __name__ == "__main__":
    main()
