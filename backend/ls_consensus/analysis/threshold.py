"""Whether a project's agreement reaches a threshold."""

from ls_consensus.results import Result


def shortfalls(result: Result, threshold: float) -> list[str]:
    """Why the project does not pass; empty if it does.

    A figure that is undefined because nobody ever differs, as alpha is for a single label, passes.
    """
    reasons = []
    measured = False
    for name, control in result.controls.items():
        measure, figure = result.headline(name)
        agreements = [
            consensus.agreement for consensus in control.consensuses if consensus.agreement is not None
        ]
        measured = measured or bool(agreements)
        if figure.value is not None and figure.value < threshold:
            reasons.append(f"{name!r}: {measure} is {figure.value:.4g}, under {threshold:g}.")
        elif figure.value is None and min(agreements, default=1) < 1:
            reasons.append(f"{name!r}: {measure} is undefined: {figure.reason}.")
    return reasons if measured else ["No task has two answers, so agreement cannot be measured."]
