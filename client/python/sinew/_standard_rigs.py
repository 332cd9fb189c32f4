"""Reads the files of standard_rigs/, whose README gives their form.

client/cpp/standard_rigs.cpp does the same for C++, and a test compares the two.
"""

import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from typing import Any

from sinew._errors import InputError

Options = Mapping[str, bool | str | Sequence[str]]

_FOLDER = resources.files(__package__).joinpath("standard_rigs")


@functools.cache
def definitions() -> dict[str, Any]:
    """The content of each file, by its stem."""
    return {
        file.name.removesuffix(".jsonc"): json.loads(
            re.sub(r"^ *//.*", "", file.read_text("utf-8"), flags=re.MULTILINE)
        )
        for file in _FOLDER.iterdir()
        if file.name.endswith(".jsonc")
    }


def _filled(text: str, options: Mapping[str, Any]) -> str:
    return re.sub(r"\{(\w+)\}", lambda mark: options[mark[1]], text)


def _require_known(name: str, options: Options) -> None:
    if name not in definitions():
        known = ", ".join(sorted(definitions()))
        raise InputError(f"There is no standard rig {name!r}. There are: {known}.")
    defaults = definitions()[name]["options"]
    for option, value in options.items():
        if option not in defaults:
            known = ", ".join(sorted(defaults)) or "none"
            raise InputError(f"The rig {name!r} has no option {option!r}. It has: {known}.")
        if type(defaults[option]) is not (list if isinstance(value, tuple) else type(value)):
            raise InputError(f"The option {option!r} must be of the type of {defaults[option]!r}.")


class Expansion:
    """What one standard rig adds to a rig that has the given nodes and outputs.

    `nodes`, `outputs` and `checks` are as in a job's JSON. `looked_for` has the names of the nodes
    that would have changed it by being there or not.
    """

    def __init__(
        self, name: str, options: Options, nodes: Iterable[str], outputs: Iterable[str]
    ) -> None:
        _require_known(name, options)
        self.nodes: list[dict[str, Any]] = []
        self.outputs: list[dict[str, Any]] = []
        self.checks: list[str] = []
        self.looked_for: set[str] = set()
        self._node_names, self._output_names = set(nodes), set(outputs)
        for step in self._use(name, options):
            if "check" in step:
                self.checks.append(step["check"])
            elif "output" in step:
                _claim(step["output"], self._output_names)
                self.outputs.append({"name": step["output"], "from": step["from"]})
            else:
                _claim(step["name"], self._node_names)
                self.nodes.append(step)

    def _use(self, name: str, given: Mapping[str, Any]) -> Iterator[Any]:
        definition = definitions()[name]
        options = {key: given.get(key, default) for key, default in definition["options"].items()}
        return self._expand_each(definition["steps"], options)

    def _expand_each(self, values: Any, options: Mapping[str, Any]) -> Iterator[Any]:
        for value in values if isinstance(values, list) else [values]:
            yield from self._expand(value, options)

    def _expand(self, value: Any, options: Mapping[str, Any]) -> Iterator[Any]:
        """Yields what takes its place. It is lazy, so that a step sees the nodes before it."""
        if isinstance(value, str):
            yield from (
                self._input(value, options) if value[:1] == "@" else [_filled(value, options)]
            )
        elif isinstance(value, list):
            yield list(self._expand_each(value, options))
        elif not isinstance(value, dict):
            yield value
        elif "if" in value:
            branch = "then" if self._holds(value["if"], options) else "else"
            yield from self._expand_each(value.get(branch, []), options)
        elif "for" in value:
            for member in options[value["in"]]:
                yield from self._expand_each(value["then"], {**options, value["for"]: member})
        elif "use" in value:
            [given] = self._expand(value.get("with", {}), options)
            yield from self._use(value["use"], {**options, **given})
        else:
            yield {key: new for key, old in value.items() for new in self._expand(old, options)}

    def _has(self, node: str) -> bool:
        self.looked_for.add(node)
        return node in self._node_names

    def _holds(self, condition: str, options: Mapping[str, Any]) -> bool:
        if condition.startswith("@"):
            return self._has(_filled(condition[1:], options))
        member, _, members = condition.partition(" in ")
        return bool(_filled(member, options) in options[members] if members else options[condition])

    def _input(self, text: str, options: Mapping[str, Any]) -> Iterator[dict[str, str]]:
        choices = text[1:].removesuffix("?").split(" | ")
        for index, choice in enumerate(choices, 1):
            # Split before it is filled in, since a layer's name may hold any character.
            node, _, output = (_filled(part, options) for part in choice.partition("."))
            if (index == len(choices) and not text.endswith("?")) or self._has(node):
                yield {"node": node, "output": output}
                return


def name_clash(name: str) -> InputError:
    return InputError(f"{name!r} has the name of another node or output. Rename it.")


def _claim(name: str, taken: set[str]) -> None:
    if name in taken:
        raise name_clash(name)
    taken.add(name)
