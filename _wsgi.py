"""`gunicorn _wsgi:app`, or `python _wsgi.py` with the flags of `ls-consensus serve`."""

import sys
from pathlib import Path

# A checkout runs without being installed.
sys.path.insert(0, str(Path(__file__).resolve().parent / "backend"))

if __name__ == "__main__":
    from ls_consensus.cli.app import main

    main(["serve", *sys.argv[1:]])
else:
    from ls_consensus.service.app import create_app

    app = create_app()
