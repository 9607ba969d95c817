from tests.support.chaos import Chaos


def test_a_short_random_schedule_of_faults(rig, project):
    """benchmarks/service/faults.py runs long ones."""
    chaos = Chaos(rig, project, seed=1)

    chaos.run(length=18, seconds=(0.3, 1.0), tell=print)

    assert chaos.actions.total() >= 10
    rig.recovers(project)
