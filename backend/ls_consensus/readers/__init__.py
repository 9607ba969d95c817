"""Files in: exports and tables as records."""

import gzip
import json
from pathlib import Path

from ls_consensus.readers.tasks import parse_project
from ls_consensus.records import Project


def read(source: str | Path, config: str | Path | None = None) -> Project:
    content = Path(source).read_bytes()
    tasks = json.loads(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
    return parse_project(tasks, Path(config).read_text(encoding="utf-8") if config else None)
