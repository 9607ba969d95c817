"""The consensus as a model for label-studio-ml, both 1.0.9 (the `[ml]` extra) and 2 (its master branch).

Importing it adds the worker, the password check and the dashboard to label-studio-ml's server.
"""

from typing import Any

from label_studio_ml import api
from label_studio_ml.model import LabelStudioMLBase

from ls_consensus import marks
from ls_consensus.service import embedded
from ls_consensus.service.ml_server import extend


class ConsensusModel(LabelStudioMLBase):  # type: ignore[misc]
    """Keeps no state, since label-studio-ml may make a new one for each request or event."""

    def setup(self) -> None:
        """Called by label-studio-ml 2 only."""
        self.set("model_version", marks.MODEL_VERSION)

    def predict(self, tasks: list[dict[str, Any]], context: Any = None, **kwargs: Any) -> list[Any]:
        extra_params = getattr(self, "extra_params", None)
        return embedded.predict(_server.settings(), tasks, self.label_config or None, extra_params)

    def fit(self, event: Any, data: Any = None, **kwargs: Any) -> dict[str, Any]:
        """label-studio-ml 2 passes an event. Version 1 passes annotations, and any event as keywords."""
        data = data if isinstance(data, dict) else {}
        action = event if isinstance(event, str) else data.get("action", "")
        return embedded.handle_event(_server.settings(), action, data)

    def process_event(self, event: str, data: Any, job_id: Any = None, additional_params: Any = None) -> Any:
        return embedded.handle_event(_server.settings(), event, data or {})


_server = extend(api, ConsensusModel)
