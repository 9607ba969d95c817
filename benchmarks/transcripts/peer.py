"""crowd-kit's ROVER, given the normalised text that it expects."""

import time

import pandas as pd
from crowdkit.aggregation import ROVER

from ls_consensus.kinds.text.transcript import scoring_words


def run_rover(answer_sets):
    """Its text for each answer set, and the wall and CPU seconds of `fit_predict` alone."""
    rows = [
        (number, who, " ".join(scoring_words(answer)))
        for number, answer_set in enumerate(answer_sets)
        for who, answer in answer_set.answers.items()
    ]
    table = pd.DataFrame(rows, columns=["task", "worker", "text"])
    wall, cpu = time.perf_counter(), time.process_time()
    texts = ROVER(str.split, " ".join).fit_predict(table)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return [texts[number] for number in range(len(answer_sets))], wall, cpu
