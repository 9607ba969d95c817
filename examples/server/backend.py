"""This checkout's backend and command line, run as a user runs them: in processes of their own."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from examples.server.processes import ROOT, ServerProcess, free_port

COMMAND = (sys.executable, "-m", "ls_consensus")

_OUR_SETTINGS = ("LABEL_STUDIO_", "CONSENSUS_", "BASIC_AUTH_", "MODEL_DIR", "HOST", "PORT", "LOG_LEVEL")


class Installation:
    """One place where the backend is installed: its settings and its store."""

    def __init__(
        self,
        folder: Path,
        url: str | None = None,
        api_key: str | None = None,
        command: Sequence[str] = COMMAND,
        **env: str,
    ) -> None:
        self.command = command
        self.folder = folder
        self.store = folder / "store"
        folder.mkdir(parents=True, exist_ok=True)
        # Drop the user's own settings, which may name their real server.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_OUR_SETTINGS)}
        self.env |= {"PYTHONPATH": f"{ROOT / 'backend'}{os.pathsep}{ROOT}", "MODEL_DIR": str(self.store)}
        self.env |= {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1", "COLUMNS": "200"}
        if url and api_key:
            self.env |= {"LABEL_STUDIO_URL": url, "LABEL_STUDIO_API_KEY": api_key}
        self.env |= env

    def run(
        self, *arguments: object, check: bool = True, timeout: float = 300, **env: str
    ) -> subprocess.CompletedProcess[str]:
        """Run `ls-consensus` to its end. With `check`, any exit status but 0 is an error."""
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command,
            env=self.env | env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        if check and done.returncode:
            raise RuntimeError(
                f"{shlex.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
            )
        return done

    def backend(
        self,
        *arguments: str,
        command: Sequence[str] = (),
        port: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> ServerProcess:
        """The backend, not yet started. `{port}` in the command stands for its port, as does $PORT."""
        port = port or free_port()
        command = command or (*self.command, "serve")
        words = [word.replace("{port}", str(port)) for word in (*command, *arguments)]
        settings = {**self.env, "PORT": str(port), **(env or {})}
        return ServerProcess(words, settings, port, self.folder / f"backend-{port}.log", cwd=self.folder)
