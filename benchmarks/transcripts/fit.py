"""Fit the weights of sam+ on both speech sets, and write the file that ships in the package.

python -m benchmarks.transcripts.fit [--assisted-only]
"""

import json
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.transcripts.assisted_projects import assisted_examples
from benchmarks.transcripts.projects import SPEECH, examples
from benchmarks.transcripts.training import train
from ls_consensus.kinds.text import network, sam, samplus
from ls_consensus.kinds.text.network import Network, SamPlusWeights

CREDIT = (
    "Fitted on CrowdSpeech dev-clean and dev-other (Pavlichenko, Stelmakh and Ustalov 2021; "
    "(c) Yandex LLC, CC BY 4.0) and on a recogniser's output for dev-other (Melodiz/RBPO, MIT) by "
    "benchmarks/transcripts/fit.py. It holds no words from them."
)


def fit_weights(cases):
    """Each network is fitted on the outputs of those before it. `with_assisted` fits the last."""
    evidence = [case.evidence for case in cases]
    matrices = [one.matrix for one in evidence]
    right = [case.right for case in cases]
    features = [one.of_votes() for one in evidence]
    votes_right = [case.right[case.evidence.votes.option] for case in cases]
    vote = train(features, votes_right, units=24, epochs=6)

    rivals = {"group": [matrix.option_slot for matrix in matrices], "weight": list(map(importance, evidence))}
    features = [one.of_options(vote(part)) for one, part in zip(evidence, features, strict=True)]
    option = train(features, right, units=32, epochs=6, **rivals)
    features = [one.revised(part, option(part)) for one, part in zip(evidence, features, strict=True)]
    revision = train(features, right, units=64, epochs=12, decay=0.15, **rivals)

    of_sets, errors = [], []
    for case, matrix, part in zip(cases, matrices, features, strict=True):
        scores = samplus.credit_typos(case.evidence, revision(part))
        # The same network gives the confidence in plain SAM's gold.
        for chosen in (samplus.choose(case.evidence, scores)[0], sam.infer(matrix).chosen):
            gold = matrix.words_of(chosen)
            of_sets.append(case.evidence.of_sets(gold, samplus.gold_probability(case.evidence, scores, gold)))
            errors.append(np.minimum(1, word_errors(matrix, gold, case.references)))
    return SamPlusWeights(
        vote, option, revision, train(of_sets, errors, units=4, epochs=20, decay=0.1), revision
    )


def with_assisted(weights, cases):
    """The weights with the network for projects in which a model votes or drafts."""
    evidence, features = [case.evidence for case in cases], []
    for one in evidence:
        first = one.of_options(weights.vote(one.of_votes()))
        revised = one.revised(first, weights.option(first))
        features.append(one.with_assistance(revised, weights.revision(revised)))
    group, weight = [one.matrix.option_slot for one in evidence], list(map(importance, evidence))
    right = [case.right for case in cases]
    return weights._replace(
        assisted=train(features, right, units=64, epochs=14, decay=0.08, group=group, weight=weight)
    )


def importance(evidence):
    """Error is a mean over tasks, so a word of a short task counts for more.

    The references spell every number out. That is their convention, not a fault of people who
    agree on a numeral, so such slots teach nothing.
    """
    return (5 + evidence.matrix.widths[evidence.words.answer_set]) ** -0.5 * ~evidence.words.mostly_numerals


def word_errors(matrix, gold, references):
    words = [matrix.vocabulary[word] for word in gold.tolist()]
    bounds = matrix.first_slot.tolist()
    return np.array(
        [
            Levenshtein.distance(" ".join(words[start:end]).split(), reference) / len(reference)
            for start, end, reference in zip(bounds, bounds[1:], references, strict=False)
        ]
    )


def write_weights(weights, path):
    lines = [f'"format": {network.FORMAT}', f'"credit": {json.dumps(CREDIT)}']
    for name, fitted in weights._asdict().items():
        stored = {part.name: np.round(getattr(fitted, part.name), 5).tolist() for part in fields(Network)[1:]}
        lines.append(f'"{name}": {json.dumps({"names": fitted.names, **stored}, separators=(",", ":"))}')
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    target = Path(network.__file__).with_name(network.WEIGHTS_FILE)
    if "--assisted-only" in sys.argv:
        weights = network.shipped_weights()
    else:
        weights = fit_weights([case for name in SPEECH for case in examples(name)])
    write_weights(with_assisted(weights, assisted_examples()), target)
    print(f"Wrote {target}")
