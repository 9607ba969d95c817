"""A throwaway PostgreSQL on loopback, for running Label Studio's tests on it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from examples.server.processes import LOOPBACK, free_port

_USER = "postgres"


@contextmanager
def postgresql() -> Iterator[dict[str, str]]:
    """Gives the settings with which Label Studio uses it."""
    # Debian keeps these programs off the PATH.
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    control = shutil.which("pg_ctl", path=os.pathsep.join(folders))
    if control is None:
        raise RuntimeError("PostgreSQL's pg_ctl is not installed")
    owner = _USER if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(*arguments: str) -> None:
            command = [control, *arguments, "--silent", "--pgdata", f"{folder}/data"]
            subprocess.run(command, check=True, cwd=folder, user=owner)

        run("init", "-o", f"--username={_USER} --auth=trust --encoding=UTF8 --no-sync")
        run("start", "--log", f"{folder}/log", "-o", f"-F -h {LOOPBACK} -p {port} -k {folder}")
        try:
            yield {"DJANGO_DB": "postgresql", "POSTGRE_HOST": LOOPBACK, "POSTGRE_PORT": str(port)}
        finally:
            run("stop", "--mode", "immediate")
