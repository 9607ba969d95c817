import json
import random
from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import ls_consensus
from benchmarks import ranking as benchmark
from ls_consensus.report.export.formats import export_gold
from tests.support.build import annotation, item, project, task
from tests.support.choices import codes, entry, values

BUCKETS = '<Bucket name="keep"/><Bucket name="drop"/>'


def config(buckets=""):
    ranker = f'<Ranker name="answer" toName="item">{buckets}</Ranker>'
    return f'<View><List name="item" value="$hits"/>{ranker}</View>'


PLAIN = config()


def analyzed(rows, xml=PLAIN, shown="abcd"):
    """An answer is an order, or each bucket's."""

    def vote(who, answer):
        lists = answer if isinstance(answer, dict) else {"answer": answer}
        return annotation(who, item("ranker", {"ranker": {name: list(ids) for name, ids in lists.items()}}))

    data = {"hits": [{"id": id, "title": f"Reply {id}"} for id in shown]}
    tasks = (task(id, *map(vote, range(1, 99), row), data=data) for id, row in enumerate(rows, 1))
    return ls_consensus.analyze(project(*tasks, config=xml))


def gold(result, at=0):
    return {name: "".join(ids) for name, ids in result.tasks[at].gold[0]["value"]["ranker"].items()}


@pytest.mark.parametrize("xml", [config(), None], ids=["config", "inferred"])
def test_the_gold_is_the_order_that_most_pairs_agree_with(xml):
    # Borda's count would put c first, although two of three put b before it.
    result = analyzed([["bcad", "bcad", "cadb"]], xml)
    assert (gold(result), entry(result)["kind"]) == ({"answer": "bcad"}, "ranking")
    assert [dispute["items"] for dispute in result.tasks[0].disputes].count(["b", "c"]) == 1
    assert json.loads(export_gold(result, "jsonl", "all").files["gold.jsonl"])["gold"] == {
        "answer": list("bcad")
    }


def test_tau_is_kendalls_and_alpha_is_the_interval_alpha_of_the_ranks():
    rng = random.Random(0)
    rows = [[sorted("abcd", key=lambda id: ord(id) + rng.gauss(0, 1.5)) for _ in range(3)] for _ in range(12)]
    ranks = np.argsort(rows)
    tau = np.mean([stats.kendalltau(*two).statistic for own in ranks for two in combinations(own, 2)])
    alpha = 1 - ranks.var(axis=1, ddof=1).mean() / ranks.var(ddof=1)
    assert list(values(analyzed(rows)).items()) == [("alpha", approx(alpha)), ("kendall_tau", approx(tau))]


@pytest.mark.parametrize("crowd", ["unequal", "unequal, by swaps", "two of six idle"])
def test_with_unequal_people_it_beats_bordas_count(crowd):
    borda, ours, stated = benchmark.errors(benchmark.CROWDS[crowd], 200, seed=5)
    assert ours < 0.85 * borda
    assert stated == approx(ours, abs=5)


@pytest.mark.parametrize("xml", [config(BUCKETS), None], ids=["config", "inferred"])
def test_buckets_are_choices_and_a_missing_item_is_unplaced(xml):
    first, second = {"_": "d", "keep": "ca", "drop": "b"}, {"keep": "ca", "drop": "b"}
    result = analyzed([[first, second, {"_": "", "keep": "acb", "drop": "d"}], [first, second]], xml)
    assert gold(result) == first
    assert result.tasks[1].agreement == 1
    assert list(values(result)) == [
        "alpha",
        "percent",
        "cohen_kappa",
        "fleiss_kappa",
        "gwet_ac",
        "kendall_tau",
    ]
    assert values(result)["percent"] == approx(5 / 6)
    assert set(entry(result)["labels"]) == {"keep", "drop", "(no bucket)"}


@pytest.mark.parametrize(
    ("answer", "xml", "shown"),
    [
        ("abcd", config(), "abcd"),
        ("abcd", None, "abcd"),
        ("1234", config(), "3142"),
        ({"_": "abcd", "keep": "", "drop": ""}, config(BUCKETS), "abcd"),
        ({"keep": "abcd", "drop": ""}, config(BUCKETS.replace('"keep"', '"keep" default="true"')), "abcd"),
    ],
)
def test_two_people_who_moved_nothing_do_not_finish_a_task(answer, xml, shown):
    result = analyzed([[answer] * 2], xml, shown)
    assert codes(result).count("untouched_ranker") == 2
    assert result.tasks[0].decision != "done"
    assert "left the Ranker as it started" in entry(result)["notes"][-1]


def test_one_person_who_ranked_outweighs_two_who_never_move_anything():
    result = analyzed([["abcd", "abcd", order] for order in ("dcba", "badc", "cadb", "bdac")])
    assert [gold(result, at)["answer"] for at in range(4)] == ["dcba", "badc", "cadb", "bdac"]


def test_the_starting_order_of_two_items_is_an_ordinary_answer():
    result = analyzed([["ab"] * 3, ["ba"] * 3], shown="ab")
    assert (codes(result), [task.decision for task in result.tasks]) == ([], ["done", "done"])


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ("abca", "bad_annotation"),
        ({"keep": "ab"}, "bad_annotation"),
        (list(map(str, range(201))), "over_limit"),
    ],
)
def test_what_is_no_ranking_is_left_out_and_listed(bad, code):
    result = analyzed([["bacd", "bacd", bad]])
    assert (gold(result), codes(result)) == ({"answer": "bacd"}, [code])
