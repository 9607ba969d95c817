"""What a user is told of an annotation that does not count as they might expect, and how to mend that."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ls_consensus.records import Annotation, display_name

OUR_CONSENSUS = "our consensus"


@dataclass(frozen=True)
class VoteMessages:
    names: Mapping[str, str]  # by annotator id, as are the addresses
    emails: Mapping[str, str]
    project: int | None  # its id on the server
    reviewers: Sequence[str]  # as the option names them

    def copy(self, annotation: Annotation, original: str) -> str:
        message = f"{self._annotation(annotation)} is a copy of {original}, and is not a vote."
        return f"{message} {self._no_reviewer(annotation)}" if original == OUR_CONSENSUS else message

    def edited_accepted(self, edit: Annotation) -> str:
        return (
            f"Annotation {edit.id} was written by `sync --accept`, and then edited by "
            f"{self._person(edit.annotator)}. {self._no_reviewer(edit)}"
        )

    def rejected(self, annotation: Annotation) -> str:
        return f"{self._annotation(annotation)} was rejected in review, and is not a vote."

    def duplicate(self, who: str) -> str:
        return f"{self._person(who)} annotated this task more than once; the latest counts."

    def edited(self, annotation: Annotation) -> str:
        editor = self._person(annotation.updated_by)
        return f"{self._annotation(annotation)} was edited by {editor}, and still counts."

    def edited_after_approval(self, pick: Annotation) -> str:
        editor = "" if pick.updated_by in (None, pick.annotator) else f" by {self._person(pick.updated_by)}"
        return (
            f"{self._annotation(pick)} was edited{editor} after a reviewer approved it. The gold stays what "
            "was approved. To take the edit, pick this annotation again."
        )

    def approval_withdrawn(self, annotation: object) -> str:
        return (
            f"A reviewer picked annotation {annotation}, which has since been deleted, excluded or unmarked "
            "as ground truth. The votes decide this task again."
        )

    def _no_reviewer(self, correction: Annotation) -> str:
        who = correction.annotator
        option = f"--reviewers {shlex.quote(','.join([*self.reviewers, self.emails.get(who) or who]))}"
        command = "" if self.project is None else f"ls-consensus connect --project {self.project} "
        return (
            f"It is not the gold, because {self._person(who)} is not named as a reviewer. "
            f"To name them, use `{command}{option}`."
        )

    def _annotation(self, annotation: Annotation) -> str:
        number = "" if annotation.id is None else f" {annotation.id}"
        return f"Annotation{number} by {self._person(annotation.annotator)}"

    def _person(self, who: str | None) -> str:
        return display_name(self.names, who or "")
