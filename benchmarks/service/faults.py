"""Long random schedules of faults against a real Label Studio: python -m benchmarks.service.faults"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from examples.server import launcher
from examples.server.processes import end_cleanly_on_signals
from tests.support.chaos import Chaos
from tests.support.rig import Rig
from tests.support.server import LoggedServer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--faults", type=int, default=72, help="for each seed")
    parser.add_argument("--tasks", type=int, default=40)
    arguments = parser.parse_args()
    end_cleanly_on_signals()
    with TemporaryDirectory() as folder, launcher.on_chosen_database(Path(folder, "label-studio")) as server:
        admin = LoggedServer(server.url, server.log)
        for seed in arguments.seeds:
            with Rig(admin, admin.personal_token(), Path(folder, f"seed-{seed}")) as rig:
                run(rig, seed, arguments.faults, arguments.tasks)


def run(rig: Rig, seed: int, faults: int, tasks: int) -> None:
    """Every other seed also requeues, which writes whole task rows while people annotate."""
    backend = rig.serve()
    options = ["--requeue"] if seed % 2 == 0 else []
    chaos = Chaos.connected(rig, seed, tasks, *options)
    project = chaos.project
    try:
        chaos.run(faults)
        ended = time.monotonic()
        rig.converges(project)
        waited = time.monotonic() - ended
        rig.recovers(project)
        chaos.assert_work_kept()
    except Exception:
        print(backend.output()[-8000:])
        raise
    print(
        "seed",
        seed,
        *options,
        f"- {chaos.faults.total()} faults ({len(chaos.faults)} kinds), "
        f"{chaos.actions.total()} actions: {dict(chaos.actions)}. "
        f"It converged {waited:.1f} s after the last action, "
        "with people's work unchanged and nothing left for a clean sync to write",
    )


if __name__ == "__main__":
    main()
