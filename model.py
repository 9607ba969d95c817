"""The consensus as a label-studio-ml model. It needs the extra: pip install 'label-studio-consensus[ml]'."""

import sys
from pathlib import Path
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

# A checkout runs without being installed.
sys.path.insert(0, str(Path(__file__).resolve().parent / "backend"))

from ls_consensus import marks
from ls_consensus.service import embedded


class ConsensusModel(LabelStudioMLBase):  # type: ignore[misc]
    """Keeps no state, since label-studio-ml may make a new one for each request or event."""

    def setup(self) -> None:
        """Called by label-studio-ml 2 only."""
        self.set("model_version", marks.MODEL_VERSION)

    def predict(self, tasks: list[dict[str, Any]], context: Any = None, **kwargs: Any) -> list[Any]:
        return embedded.predict(tasks, self.label_config or None, getattr(self, "extra_params", None))

    def fit(self, event: Any, data: Any = None, **kwargs: Any) -> dict[str, Any]:
        """label-studio-ml 2 passes an event. Version 1 passes annotations, and the event as keywords."""
        if not isinstance(event, str):
            event = (data or {}).get("action", "")
        return embedded.handle_event(event, data or {})

    def process_event(self, event: str, data: Any, job_id: Any = None, additional_params: Any = None) -> Any:
        return embedded.handle_event(event, data or {})
