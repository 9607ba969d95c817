"""Install and start a real Label Studio: on loopback, with telemetry and the version check off.

TEST_LS_VERSION picks the release, TEST_LS_VENV names an environment that has it already, and
TEST_LS_CACHE moves the folder that keeps environments and migrated databases between runs.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from examples.server.postgresql import postgresql
from examples.server.processes import LOOPBACK, ServerProcess, end_cleanly_on_signals, free_port
from tools import installer

VERSION = os.environ.get("TEST_LS_VERSION", "1.23.2")
CACHE = installer.CACHE
ENVIRONMENT = Path(os.environ.get("TEST_LS_VENV", CACHE / f"label-studio-{VERSION}")).resolve()
RELEASE = tuple(map(int, VERSION.split(".")[:2]))
HAS_PERSONAL_TOKENS = RELEASE > (1, 16)

ADMIN_EMAIL = "admin@example.com"
PASSWORD = "demo-password-1"
ADMIN_TOKEN = "local0demo0admin0token"

_ENTRY = [str(ENVIRONMENT / "bin" / "python"), str(Path(__file__).with_name("entry.py"))]
DATABASE = "label_studio.sqlite3"
_EMPTY_DATABASE = CACHE / f"empty-{VERSION}.sqlite3"
_SETTINGS = {
    "LATEST_VERSION_CHECK": "false",
    "COLLECT_ANALYTICS": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
    "CONVERTER_DOWNLOAD_RESOURCES": "false",
    # Without both, Label Studio refuses a backend on a local address.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
    "PYTHONUNBUFFERED": "1",
}


def is_installed() -> bool:
    return (ENVIRONMENT / "bin" / "label-studio").exists()


def install() -> None:
    """Label Studio pins its own Django, NumPy and SDK, so it gets an environment of its own."""
    if is_installed():
        return
    print(f"Installing Label Studio {VERSION} into {ENVIRONMENT} (once)", file=sys.stderr)
    installer.install(ENVIRONMENT, f"label-studio=={VERSION}")


def empty_database() -> Path:
    """A migrated database without users. Copying it saves a minute or two at every start."""
    if not _EMPTY_DATABASE.exists():
        print("Creating Label Studio's database (once, a minute or two)", file=sys.stderr)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            # Every command migrates first, and this one does nothing else.
            command = [*_ENTRY, "version"]
            done = subprocess.run(command, env=_environment(Path(folder)), capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"Label Studio could not create its database:\n{done.stderr[-3000:]}")
            Path(folder, DATABASE).replace(_EMPTY_DATABASE)
    return _EMPTY_DATABASE


def label_studio(
    folder: Path, port: int | None = None, settings: Mapping[str, str] | None = None
) -> ServerProcess:
    """A server, not yet started, that keeps its data in `folder` and carries on from what is there."""
    install()
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    port = port or free_port()
    env = {**_environment(folder), "LABEL_STUDIO_HOST": f"http://{LOOPBACK}:{port}", **(settings or {})}
    if env.get("DJANGO_DB", "sqlite") == "sqlite" and not (folder / DATABASE).exists():
        shutil.copyfile(empty_database(), folder / DATABASE)
    command = [*_ENTRY, "start", "--no-browser", "--internal-host", LOOPBACK, "--port", str(port)]
    command += ["--username", ADMIN_EMAIL, "--password", PASSWORD, "--user-token", ADMIN_TOKEN]
    if HAS_PERSONAL_TOKENS:
        command.append("--enable-legacy-api-token")
    return ServerProcess(command, env, port, folder / "label-studio.log", cwd=folder)


@contextmanager
def on_chosen_database(folder: Path, settings: Mapping[str, str] | None = None) -> Iterator[ServerProcess]:
    """A running server: on SQLite, or with TEST_LS_POSTGRESQL set, on a new PostgreSQL that ends with it."""
    with (
        postgresql() if os.environ.get("TEST_LS_POSTGRESQL") else nullcontext({}) as database,
        label_studio(folder, settings={**database, **(settings or {})}) as server,
    ):
        yield server


def _environment(folder: Path) -> dict[str, str]:
    # Inherit next to nothing: a user's own DJANGO_DB or POSTGRE_HOST would aim this at their real data.
    names = "PATH", "LANG", "TMPDIR", "TEST_LS_SHORTCUTS"
    inherited = {name: os.environ[name] for name in names if name in os.environ}
    return {**inherited, **_SETTINGS, "HOME": str(folder), "LABEL_STUDIO_BASE_DATA_DIR": str(folder)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Install Label Studio, and with a folder, run it until Ctrl-C."
    )
    parser.add_argument("folder", type=Path, nargs="?", help="where it keeps its data")
    parser.add_argument("settings", nargs="*", metavar="NAME=VALUE")
    arguments = parser.parse_args()
    if arguments.folder is None:
        install()
        empty_database()
        return
    settings = dict(setting.split("=", 1) for setting in arguments.settings)
    end_cleanly_on_signals()
    with suppress(KeyboardInterrupt), on_chosen_database(arguments.folder, settings) as server:
        variables = f"TEST_LS_URL={server.url} TEST_LS_LOG={server.log}"
        print(f"export {variables}  # login: {ADMIN_EMAIL} / {PASSWORD}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
