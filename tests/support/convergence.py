"""A project whose people's work is on record, so that after faults we can tell what it must look like."""

from itertools import count
from threading import RLock

import ls_consensus
from examples.logbook import CONFIG, TYPISTS, read_lines
from ls_consensus.labelstudio.own_items import awaits_expert
from ls_consensus.readers.tasks import parse_project
from tests.support.build import item

COLUMNS = ("needs_more_annotators", "consensus_status", "consensus_agreement", "consensus_audit_order")
OTHER_MODEL = "somebody-elses-model"
# Numbers are rewritten only once they are this far off.
TOLERANCE = 0.05 + 1e-6
AGREEMENT_STEP = 0.05

_LINES = list(read_lines().values())


class WatchedProject:
    """Simulated annotators work through these methods, which note what each of them left on the server."""

    def __init__(self, admin, size, answers=2, **settings):
        self.live = admin.create_project(CONFIG, maximum_annotations=answers, **settings)
        self.id = self.live.id
        self.people = admin.annotators(len(TYPISTS))
        self.expert, self.in_browser = admin.annotator("expert"), admin.annotator("in-browser")
        self.picks = set()  # the annotations that a reviewer may have marked as ground truth
        self.reserved = set()  # tasks that are left for the annotator in the browser
        self.lock = RLock()  # held by whoever must not have a task deleted under them
        self.options = ls_consensus.Options()
        self.data = {}
        self.annotations = {}
        self.foreign = {}
        self._numbers = count()
        self.add_tasks(size, answers)

    def add_tasks(self, size, answers, reserved=False):
        new = self.live.import_tasks([self._task(next(self._numbers), answers) for _ in range(size)])
        self.reserved.update(new if reserved else ())
        for task in self.live.tasks():
            if task["id"] in new:
                self.data[task["id"]] = _own_data(task)
                self.foreign[task["id"]] = _foreign(task)
                self.annotations |= {each["id"]: _record(each) for each in task["annotations"]}
        return new

    def delete_task(self, task_id):
        with self.lock:
            self.live.admin.call("DELETE", f"/api/tasks/{task_id}/")
            del self.data[task_id], self.foreign[task_id]
            for id in self.annotations_of(task_id):
                del self.annotations[id]

    def submit(self, task_id):
        """An annotation by somebody who has none on the task, if there is such a person."""
        done = {each["completed_by"] for each in self.annotations.copy().values() if each["task"] == task_id}
        for person, typist in zip(self.people, TYPISTS, strict=True):
            if person.id not in done:
                answer = typist.annotation(_line(self.data[task_id]["line"]))
                return self.note(person.submit(task_id, **answer))
        return None

    def edit(self, annotation_id, text):
        old = self.annotations[annotation_id]
        result = [{**old["result"][0], "value": {"text": [text]}}, *old["result"][1:]]
        self.note(self._author(old).edit(annotation_id, result))

    def extend(self, annotation_id, item):
        old = self.annotations[annotation_id]
        self.note(self._author(old).edit(annotation_id, [*old["result"], item]))

    def retract(self, annotation_id):
        self._author(self.annotations.pop(annotation_id)).delete(annotation_id)

    def unreserved(self):
        return [id for id in self.data.copy() if id not in self.reserved]

    def annotations_of(self, task_id):
        return [id for id, each in self.annotations.copy().items() if each["task"] == task_id]

    def churn(self):
        """A submit, an edit and a deletion, each of which changes what its task must show."""
        first, second, *rest = self.data
        third = max(rest, key=lambda id: len(self.annotations_of(id)))
        self.submit(first)
        for annotation_id in self.annotations_of(second):
            self.edit(annotation_id, f"Corrected by everybody, at turn {next(self._numbers)}.")
        self.retract(self.annotations_of(third)[-1])

    def assert_untouched(self, tasks):
        found = {each["id"]: _record(each) for task in tasks for each in task["annotations"]}
        for id in self.picks & found.keys() & self.annotations.keys():
            found[id]["ground_truth"] = self.annotations[id]["ground_truth"]
        assert found == self.annotations, "people's annotations changed"
        assert {task["id"]: _own_data(task) for task in tasks} == self.data, "task data changed"
        assert {task["id"]: _foreign(task) for task in tasks} == self.foreign, "another model's work changed"

    def assert_converged(self, but=()):
        """The server shows what an offline analysis of the same annotations gives, and nothing else moved."""
        tasks = self.live.tasks()
        self.assert_untouched(tasks)
        project = parse_project(tasks, self.live.settings()["label_config"])
        wanted = {each["id"]: each for each in ls_consensus.analyze(project, self.options).to_json()["tasks"]}
        for task in tasks:
            if task["id"] not in but:
                entry = wanted[task["id"]]
                has_gold = entry["annotators"] >= self.options.min_annotators or entry["decision"] == "done"
                _assert_shows(task, entry, has_gold and not awaits_expert(task, self.options.reviewers))
        return True

    def _task(self, number, answers):
        seats = [(number + seat) % len(TYPISTS) for seat in range(answers)]
        answered = [
            {"completed_by": self.people[n].id, **TYPISTS[n].annotation(_line(number))} for n in seats
        ]
        guess = [item("textarea", {"text": ["a guess"]}, "transcript", to_name="scan")]
        return {
            "data": {
                "line": number,
                "scan": "/static/samples/sample.jpg",
                "original": f"s3://scans/{number}.png",
                "note": {"shelf": ["Ä", 1.5]},
            },
            "annotations": [{**answer, "ground_truth": False} for answer in answered],
            "predictions": [{"model_version": OTHER_MODEL, "result": guess}] if number % 2 else [],
        }

    def _author(self, annotation):
        everybody = *self.people, self.expert, self.in_browser
        return next(person for person in everybody if person.id == annotation["completed_by"])

    def note(self, annotation):
        self.annotations[annotation["id"]] = _record(annotation)
        return annotation["id"]


def ours(task):
    return [each for each in task["predictions"] if each["model_version"] != OTHER_MODEL]


def _assert_shows(task, wanted, has_prediction):
    data, predictions = task["data"], ours(task)
    where = f"task {task['id']} has {data} and {predictions}, but should show {wanted}"
    assert data.get("consensus_status") == wanted["decision"], where
    flag = wanted["decision"] and ("yes" if wanted["needs_more_annotators"] else "no")
    assert data.get("needs_more_annotators") == flag, where
    if wanted["agreement"] is None:
        assert data.get("consensus_agreement") in (None, ""), where
    else:
        assert data.get("consensus_agreement") is not None, where
        assert abs(data["consensus_agreement"] - wanted["agreement"]) <= TOLERANCE + AGREEMENT_STEP / 2, where
    assert len(predictions) == has_prediction, where
    for prediction in predictions:
        assert _values(prediction["result"]) == _values(wanted["gold"]), where
        assert abs(prediction["score"] - wanted["confidence"]) <= TOLERANCE, where


def _line(number):
    return _LINES[number % len(_LINES)]


def _values(result):
    return {each["from_name"]: each["value"] for each in result}


def _record(annotation):
    return {
        key: annotation[key] for key in ("task", "completed_by", "result", "was_cancelled", "ground_truth")
    }


def _own_data(task):
    return {key: value for key, value in task["data"].items() if key not in COLUMNS}


def _foreign(task):
    return [(each["id"], each["result"]) for each in task["predictions"] if each not in ours(task)]
