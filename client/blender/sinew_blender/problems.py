"""Faults that the user can mend."""

import sys


class Problem(Exception):
    """Its text names the object, the cause and the remedy."""


def is_for_user(error: BaseException) -> bool:
    """Whether to show it as a message. Anything else is a bug, and keeps its traceback."""
    sinew = sys.modules.get("sinew")
    return isinstance(error, Problem) or (sinew is not None and isinstance(error, sinew.Error))
