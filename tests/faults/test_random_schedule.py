from tests.support.browser import needs_browser
from tests.support.chaos import Chaos


@needs_browser
def test_a_short_random_schedule_of_faults(rig):
    """benchmarks/service/faults.py runs long ones."""
    rig.serve()
    chaos = Chaos.connected(rig, seed=1, tasks=6)
    rig.converges(chaos.project)

    chaos.run(length=18, seconds=(0.3, 1.0), turns=1, tell=print)

    assert chaos.actions.keys() >= {"submit", "submit in a browser", "choice", "resolve", "audit", "upgrade"}
    assert chaos.faults["aimed at a role's write"] == 4
    rig.recovers(chaos.project)
    chaos.assert_work_kept()
