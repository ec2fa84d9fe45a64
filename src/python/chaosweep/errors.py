"""Errors whose messages are meant for the user, and warnings."""

from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_QUOTE = 200


class ChaosweepError(Exception):
    """An error whose message is meant for the user."""


class InputError(ChaosweepError, ValueError):
    """A file or an option is wrong."""


class OutputError(ChaosweepError):
    """A file could not be written."""


class RunError(ChaosweepError):
    """The program could not do its work: it is missing, failed, crashed or was stopped."""


class ChaosweepWarning(UserWarning):
    """A warning of the program, such as that some points failed."""


def quote(text: object) -> str:
    """The user's input as a message shows it."""
    return f"'{str(text)[:_LONGEST_QUOTE]}'"


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that does not exist, which suggests the most similar one that does."""
    names = list(known)
    message = f"unknown {kind} {quote(name)}"
    if not names:
        return InputError(f"{message}; this result has none")
    folded = {candidate.casefold(): candidate for candidate in names}
    nearest = folded[get_close_matches(name.casefold(), folded, n=1, cutoff=0)[0]]
    choices = f" (one of: {', '.join(names)})" if 1 < len(names) <= 12 else ""
    return InputError(f"{message}; did you mean {quote(nearest)}?{choices}")
