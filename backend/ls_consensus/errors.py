"""Errors whose message is written for the user."""


class ConsensusError(Exception):
    """Base of every error that we raise on purpose."""


class InputError(ConsensusError, ValueError):
    """A file, config, option or request that cannot be used: exit status 2, or a 4xx."""


class ServerError(ConsensusError):
    """Label Studio could not be reached, or refused: exit status 3."""


class BadAnswerError(InputError):
    """One answer that cannot be read. Analysis lists it in `problems` and carries on."""


class LimitError(InputError):
    """Input past a stated limit."""


def one_line(text: str) -> str:
    """Other people's text, without what would break a line or drive a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
