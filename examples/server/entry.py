"""The `label-studio` command, run by Label Studio's own interpreter, so that it calls nobody."""

import gc
import os
import sys
from pathlib import Path

import shortcuts

if __name__ == "__main__":
    takes_shortcuts = os.environ.get("TEST_LS_SHORTCUTS") and "start" in sys.argv
    if takes_shortcuts or "start" not in sys.argv:
        gc.set_threshold(50_000)  # collecting takes a third of a migration's time

    import label_studio
    from label_studio.server import main

    sys.path[0] = str(Path(label_studio.__file__).parent)
    from core.settings import base

    # Older releases have no variable for this.
    base.LATEST_VERSION_CHECK = False

    # On import Label Studio pings localhost:6379, which may be somebody's Redis. It has no switch for
    # that and needs no answer, so send the ping to a socket that does not exist.
    missing = Path(os.environ["LABEL_STUDIO_BASE_DATA_DIR"], "no-redis.sock")
    for queue in base.RQ_QUEUES.values():
        queue.clear()
        queue.update(UNIX_SOCKET_PATH=str(missing), DB=0)
    if takes_shortcuts:
        shortcuts.take(base)
    main()
