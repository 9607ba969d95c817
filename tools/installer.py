"""Install packages into an environment with uv, which links files from its cache instead of copying them.

    python -m tools.installer                         # only fetch uv
    python -m tools.installer .venv -r requirements.txt

uv reads none of pip's configuration, so that is passed on. Should uv fail all the same, pip takes over.
Standard library only: `make` runs this before anything is installed.
"""

import ast
import os
import subprocess
import sys
import venv
from functools import cache
from pathlib import Path

CACHE = Path(os.environ.get("TEST_LS_CACHE", Path(__file__).resolve().parents[1] / ".cache")).resolve()

_PROGRAMS = CACHE / "uv" / "bin"
_PIP = [str(_PROGRAMS / "python"), "-I", "-m", "pip"]
# Each of pip's settings as uv's variable, and what parts the values of a list there.
_VARIABLES = {
    "index-url": ("UV_INDEX_URL", " "),
    "extra-index-url": ("UV_EXTRA_INDEX_URL", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", " "),
    "client-cert": ("SSL_CLIENT_CERT", " "),
    "proxy": ("HTTPS_PROXY", " "),
    "no-index": ("UV_OFFLINE", " "),
}


def install(environment: Path, *arguments: str | Path) -> None:
    """`pip install` with these arguments. The environment is made if need be, without a pip of its own."""
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, symlinks=True)
    if uv("pip", "install", "--quiet", "--python", python, *arguments).returncode:
        print("uv failed, so pip takes over.", file=sys.stderr)
        subprocess.run([*_PIP, "--python", python, "install", "-qq", "--no-compile", *arguments], check=True)


def uv(*arguments: str | Path, capture: bool = False) -> subprocess.CompletedProcess[str]:
    fetch_uv()
    command = [_PROGRAMS / "uv", *arguments]
    return subprocess.run(command, env=_uv_settings() | os.environ, capture_output=capture, text=True)


def fetch_uv() -> None:
    if not (_PROGRAMS / "uv").exists():
        venv.create(_PROGRAMS.parent, symlinks=True, with_pip=True)
        subprocess.run([*_PIP, "install", "-qq", "uv>=0.9,<1"], check=True)


@cache
def _uv_settings() -> dict[str, str]:
    listed = subprocess.run([*_PIP, "config", "list"], check=True, capture_output=True, text=True).stdout
    config = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    # Links need the cache on the environments' disk. Like pip, take the best version of all indexes.
    settings = {"UV_CACHE_DIR": str(CACHE / "uv-cache"), "UV_INDEX_STRATEGY": "unsafe-best-match"}
    for section in ("global", "install", ":env:"):
        for name, (variable, separator) in _VARIABLES.items():
            if value := config.get(f"{section}.{name}"):
                settings[variable] = separator.join(ast.literal_eval(value).split())
    return settings


if __name__ == "__main__":
    fetch_uv()
    if sys.argv[1:]:
        install(Path(sys.argv[1]), *sys.argv[2:])
