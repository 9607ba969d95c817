"""Names at the paths that the first release gave them."""

from ls_consensus.results import Decision, TaskResult

__all__ = ["Decision", "TaskResult"]
