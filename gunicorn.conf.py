"""Read by `gunicorn _wsgi:app`, which would otherwise listen on every interface wherever PORT is set."""

import os

_host = os.environ.get("CONSENSUS_HOST", "").strip("[]") or "127.0.0.1"
bind = f"{f'[{_host}]' if ':' in _host else _host}:{os.environ.get('PORT') or 9090}"
threads = 12  # so that a reader of the dashboard holds up no webhook
