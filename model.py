"""The consensus as a label-studio-ml model, for a checkout that is not installed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "backend"))

from ls_consensus.model import ConsensusModel

__all__ = ["ConsensusModel"]
