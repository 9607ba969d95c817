import pytest

import ls_consensus
from tests.support.build import annotation, project, task

CONFIG = '<View><Chat name="talk" value="$talk"/><Rating name="good" toName="talk" perRegion="true"/></View>'


def conversation(who, *replies, own_items=True):
    """Each reply is its text and this person's rating."""
    items = []
    for at, (text, stars) in enumerate(replies):
        message = {"chatmessage": {"role": "assistant", "content": text, "createdAt": at}}
        region = {"id": f"{who}-{at}", "to_name": "talk"}
        items += [{**region, "from_name": "talk", "type": "chatmessage", "value": message}] * own_items
        items.append({**region, "from_name": "good", "type": "rating", "value": {**message, "rating": stars}})
    return annotation(who, *reversed(items))


def analyzed(*votes, config=CONFIG):
    return ls_consensus.analyze(project(task(1, *votes, data={"talk": []}), config=config))


def rated(result):
    gold = result.tasks[0].gold
    said = {
        item["id"]: item["value"]["chatmessage"]["content"] for item in gold if item["from_name"] == "talk"
    }
    return [(said[item["id"]], item["value"]["rating"]) for item in gold if item["from_name"] == "good"]


@pytest.mark.parametrize(("config", "own_items"), [(CONFIG, True), (None, True), (CONFIG, False)])
def test_each_message_gets_its_own_rating(config, own_items):
    ratings = (5, 1, 3), (5, 1, 3), (5, 4, 3)
    votes = (
        conversation(who, *zip(("Hello", "Restart it", "Hello"), own, strict=True), own_items=own_items)
        for who, own in enumerate(ratings, 1)
    )
    result = analyzed(*votes, config=config)
    assert rated(result) == [("Hello", 5), ("Restart it", 1), ("Hello", 3)]
    assert result.headline("talk")[1].value == 1 > result.headline("good")[1].value
    assert [dispute["text"] for dispute in result.tasks[0].disputes] == ["assistant: Restart it"]


def test_ratings_of_different_conversations_are_not_compared():
    result = analyzed(conversation(1, ("Restart it", 5)), conversation(2, ("Unplug it", 5)))
    assert (result.headline("talk")[1].value, result.headline("good")[1].value) == (0, None)
    assert (rated(result), result.tasks[0].decision) == ([("Restart it", 5)], "more")
