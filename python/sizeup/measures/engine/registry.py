"""The declaration of measures, and of the intermediate results that they share."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sizeup.data.target import SUPERVISED_TASKS, Task
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

CLASSIFICATION: tuple[Task, ...] = ("classification",)
REGRESSION: tuple[Task, ...] = ("regression",)
ANY_TASK: tuple[Task, ...] = (*SUPERVISED_TASKS, "unsupervised")


class Undefined(Exception):
    """Raised, with the reason, by a measure or intermediate that has no value on this table."""


@dataclass(frozen=True, eq=False)
class Intermediate[T]:
    """A result that is computed at most once per table, from the results of `dependencies`."""

    compute: Callable[..., T]
    dependencies: tuple[Intermediate[object], ...] = ()
    is_request: bool = False
    """Marks the root of the dependency graph, whose identity is lost when it is pickled."""


def intermediate[T](
    *dependencies: Intermediate[object],
) -> Callable[[Callable[..., T]], Intermediate[T]]:
    """Declare an intermediate result, which is computed on demand and at most once per table.

    Parameters
    ----------
    *dependencies : Intermediate
        The intermediates whose values the decorated function receives, in order.

    Returns
    -------
    decorator : callable
        Replaces the function with an `Intermediate`, on which measures can depend.
    """
    return lambda compute: Intermediate(compute, dependencies)


@dataclass(frozen=True)
class Measure:
    """The declaration of a measure. `measure` documents the fields."""

    name: str
    compute: Callable[..., float]
    dependencies: tuple[Intermediate[object], ...]
    meaning: str
    tasks: tuple[Task, ...]
    citation: str
    unit_free: bool
    default: bool
    version: int
    labels: tuple[str, ...] = ()
    summary: str = ""
    """For a summary of a vector, the summary type: one of `SUMMARIES`."""
    stem: str = ""
    """For a summary of a vector, the name of the vector."""
    origin: str = ""
    """The name of the declaring module."""

    @property
    def group(self) -> str:
        return self.name.partition(".")[0]


CATALOGUE: dict[str, Measure] = {}
"""Every declared measure by name, in the order of declaration."""


def get_docstring_summary(function: Callable[..., object]) -> str:
    """Return the first line of the docstring, or an empty string."""
    docstring = function.__doc__ or ""
    return docstring.strip().partition("\n")[0]


def measure[F: Callable[..., float]](
    name: str,
    *dependencies: Intermediate[object],
    meaning: str | None = None,
    tasks: Sequence[Task] = ANY_TASK,
    citation: str = "",
    unit_free: bool = True,
    default: bool = False,
    version: int = 1,
    labels: Sequence[str] = (),
    summary: str = "",
    stem: str = "",
    origin: str = "",
) -> Callable[[F], F]:
    """Declare a measure: a function that returns a finite number or raises `Undefined`.

    Parameters
    ----------
    name : str
        "group.name", in lower case.
    *dependencies : Intermediate
        The intermediates whose values the function receives, in order.
    meaning : str, default=None
        A one-line description. If None, the first line of the function's docstring is used.
    tasks : sequence of str, default=every task
        The tasks for which the measure is defined.
    citation : str, default=""
        The publication that defines it.
    unit_free : bool, default=True
        Whether it is invariant to the unit and origin of each column.
    default : bool, default=False
        Whether the preset "default" includes it.
    version : int, default=1
        Increment it when values change, so that knowledge bases compute them again.
    labels : sequence of str, default=()
        The labels, if the value is an index into a list of labels.
    summary, stem, origin : str, default=""
        Set by `vector_measure`.

    Returns
    -------
    decorator : callable
        Adds the function to the catalogue, and returns it unchanged.

    Raises
    ------
    InputError
        If `name` is malformed, or another module has declared it.
    """
    if not re.fullmatch(r"[a-z]\w*\.[a-z0-9_]+", name):
        raise InputError(f"name must have the form 'group.name', in lower case; got {quote(name)}.")

    def register_measure(compute: F) -> F:
        # A notebook cell may run twice, but a module may not replace another module's measure.
        module = origin or compute.__module__
        if name in CATALOGUE and CATALOGUE[name].origin != module:
            raise InputError(f"The measure {quote(name)} is already declared by another module.")
        CATALOGUE[name] = Measure(
            name=name,
            compute=compute,
            dependencies=dependencies,
            meaning=meaning or get_docstring_summary(compute),
            tasks=tuple(tasks),
            citation=citation,
            unit_free=unit_free,
            default=default,
            version=version,
            labels=tuple(labels),
            summary=summary,
            stem=stem,
            origin=module,
        )
        return compute

    return register_measure
