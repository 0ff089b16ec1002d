"""Progol's mode declarations: parsing them, or inferring them from the argument roles."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from sizeup.rules.relational.problem import Problem
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote

INPUT = "+"
OUTPUT = "-"
CONSTANT = "#"
_MAX_CONSTANT_ARGUMENTS = 3
_MODE = re.compile(r"\s*(?P<name>.+?)\((?P<arguments>\s*[-+#]\w*\s*(,\s*[-+#]\w*\s*)*)\)\s*")


class Mode(NamedTuple):
    """A predicate, with `INPUT`, `OUTPUT` or `CONSTANT` for each argument."""

    name: str
    signs: tuple[str, ...]


def resolve_modes(problem: Problem, declarations: Iterable[str] | None) -> list[Mode]:
    """Parse `declarations`, or if None those of the facts. If there are none, infer the modes."""
    if declarations is None:
        # A file may declare modes for predicates that have no facts, or that were dropped.
        declarations = [
            text for text in problem.facts.modes if text.partition("(")[0] in problem.body_roles
        ]
    head_prefix = f"{problem.target}("
    modes = [
        _parse_mode(problem, text) for text in declarations if not text.startswith(head_prefix)
    ]
    return modes or list(_infer_modes(problem))


def _parse_mode(problem: Problem, text: str) -> Mode:
    match = _MODE.fullmatch(text)
    if match is None:
        raise InputError(f"A mode has the form 'parent(+person, -person)', not {quote(text)}.")
    name = match["name"]
    if name not in problem.body_roles:
        raise build_unknown_name_error("predicate", name, problem.body_roles)
    signs = tuple(re.findall("[-+#]", match["arguments"]))
    arity = len(problem.body_roles[name])
    if len(signs) != arity:
        raise InputError(
            f"The mode {quote(text)} has {len(signs)} arguments, but its facts have {arity}."
        )
    return Mode(name, signs)


def _infer_modes(problem: Problem) -> Iterator[Mode]:
    """Yield modes with each entity as the input, and categorical arguments as constants or not."""
    for name, roles in problem.body_roles.items():
        constant_positions = [
            position for position, role in enumerate(roles) if role.is_categorical
        ][:_MAX_CONSTANT_ARGUMENTS]
        for input_position, role in enumerate(roles):
            if not role.is_entity or role.is_categorical:
                continue
            for choice in product((CONSTANT, OUTPUT), repeat=len(constant_positions)):
                signs = dict(zip(constant_positions, choice, strict=True))
                signs[input_position] = INPUT
                yield Mode(
                    name, tuple(signs.get(position, OUTPUT) for position in range(len(roles)))
                )
