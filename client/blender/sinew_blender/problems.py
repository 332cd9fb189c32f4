"""Faults that the user can mend."""

import sys


class Problem(Exception):
    """Its text names the object, the cause and the remedy."""


def is_for_user(error: BaseException) -> bool:
    """Whether to show it as a message. Anything else is a bug, and keeps its traceback."""
    errors = sys.modules.get("sinew.errors")
    return isinstance(error, Problem) or (errors is not None and isinstance(error, errors.Error))
