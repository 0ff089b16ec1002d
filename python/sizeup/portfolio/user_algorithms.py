"""User-defined algorithms: estimators, grids of variants and TOML files."""

import os
import pkgutil
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol

from sizeup.data.target import SUPERVISED_TASKS, Task
from sizeup.portfolio.registry import Algorithm, get_portfolio
from sizeup.utils.argument_types import PathLike
from sizeup.utils.digest import compute_digest
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_exception, quote


class Estimator(Protocol):
    """A scikit-learn estimator, declared without importing scikit-learn."""

    @property
    def fit(self) -> Callable[..., object]: ...

    def get_params(self, deep: bool = True) -> Mapping[str, object]: ...


type _AlgorithmItem = PathLike | Estimator | Mapping[str, Estimator]
type AlgorithmsLike = _AlgorithmItem | Iterable[_AlgorithmItem]
"""A name, "portfolio", a TOML file, an estimator, a dict of estimators, or a list of those."""


@entry_point
def variants(name: str, estimator: Estimator, **grid: object) -> dict[str, Estimator]:
    """Build an estimator for each combination of parameter values.

    Parameters
    ----------
    name : str
        The prefix of each variant's name.
    estimator : scikit-learn estimator
        It is cloned for each variant.
    **grid
        The values of each parameter, as a list or another iterable. A string, a dict, an estimator
        or a scalar is one value.

    Returns
    -------
    estimators : dict
        By names such as "svr(C=10, gamma=0.1)".

    Raises
    ------
    InputError
        If a parameter of `grid` has no values, or is not a parameter of `estimator`.
    """
    from sklearn.base import clone
    from sklearn.model_selection import ParameterGrid

    if not hasattr(estimator, "get_params") or isinstance(estimator, type):
        raise InputError(f"estimator must be a scikit-learn estimator, not {quote(estimator)}.")
    value_lists = {key: _list_grid_values(key, values) for key, values in grid.items()}
    estimators = {}
    for parameters in ParameterGrid(value_lists):
        label = ", ".join(f"{key}={value}" for key, value in sorted(parameters.items()))
        variant_name = f"{name}({label})" if label else name
        variant = clone(estimator)
        try:
            estimators[variant_name] = variant.set_params(**parameters)
        except ValueError as error:
            raise InputError(f"Cannot build the variants of {quote(name)}: {error}") from error
    return estimators


def _list_grid_values(parameter: str, values: object) -> list[object]:
    is_single = isinstance(values, str | bytes | Mapping) or hasattr(values, "get_params")
    if is_single or not isinstance(values, Iterable):
        return [values]
    value_list = list(values)
    if not value_list:
        raise InputError(f"The grid of {quote(parameter)} has no values.")
    return value_list


def resolve_algorithms(algorithms: object) -> list[Algorithm]:
    """Resolve an `AlgorithmsLike` argument. Any other value raises `InputError`."""
    is_single = isinstance(algorithms, str | os.PathLike | Mapping) or hasattr(algorithms, "fit")
    items = algorithms if isinstance(algorithms, Iterable) and not is_single else [algorithms]
    resolved: dict[tuple[str, str], Algorithm] = {}
    for item in items:
        for algorithm in _resolve_item(item):
            first = resolved.setdefault((algorithm.task, algorithm.name), algorithm)
            if first.version != algorithm.version:
                raise InputError(f"Two algorithms are named {quote(algorithm.name)}.")
    return list(resolved.values())


def _resolve_item(item: object) -> list[Algorithm]:
    if isinstance(item, Mapping):
        return [_wrap_estimator(str(name), estimator) for name, estimator in item.items()]
    if hasattr(item, "fit"):
        return [_wrap_estimator(type(item).__name__, item)]
    if str(item).endswith(".toml"):
        return resolve_algorithms(_read_toml(Path(str(item)).expanduser()))
    built_in = [
        algorithm
        for task in (*SUPERVISED_TASKS, "clustering")
        for algorithm in get_portfolio(task).values()
    ]
    matches = [algorithm for algorithm in built_in if item in (algorithm.name, "portfolio")]
    if not matches:
        valid_names = ["portfolio", *(algorithm.name for algorithm in built_in)]
        raise build_unknown_name_error("algorithm", item, valid_names)
    return matches


def _wrap_estimator(name: str, estimator: object) -> Algorithm:
    """Return an algorithm that holds a clone of a user's estimator, versioned by its digest."""
    from sklearn.base import clone, is_classifier, is_regressor

    try:
        estimator = clone(estimator)
        is_classification = is_classifier(estimator)
    except (TypeError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{quote(name)} is not a scikit-learn estimator: {format_exception(error)}"
        ) from error
    task: Task
    if is_classification:
        task = "classification"
    elif is_regressor(estimator):
        task = "regression"
    elif hasattr(estimator, "fit_predict"):
        task = "clustering"
    else:
        raise InputError(f"{quote(name)} is neither a classifier, a regressor nor a clusterer.")
    if name in get_portfolio(task):
        raise InputError(f"The portfolio has an algorithm {quote(name)}. Give yours another name.")
    return Algorithm(
        name, task, type(estimator).__name__, version=compute_digest(estimator), estimator=estimator
    )


def resolve_estimator(name: str) -> Estimator:
    """Build an estimator from the dotted name of its class, or a TOML file of one algorithm."""
    if not name.endswith(".toml"):
        return _build_section_estimators("learner", {"class": name}, quote(name))["learner"]
    estimators = list(_read_toml(Path(name).expanduser()).values())
    if len(estimators) != 1:
        raise InputError(f"{quote(name, 200)} must describe one algorithm, not {len(estimators)}.")
    return estimators[0]


def _read_toml(path: Path) -> dict[str, Estimator]:
    """Build the estimators of each section, from its `class`, `params` and `grid`."""
    try:
        sections = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {quote(path, 200)}: {error}.") from error
    estimators: dict[str, Estimator] = {}
    for name, section in sections.items():
        location = f"[{name}] in {quote(path, 200)}"
        if not isinstance(section, dict) or "class" not in section:
            raise InputError(f'{location} needs a line such as class = "sklearn.svm.SVR".')
        unexpected_keys = section.keys() - {"class", "params", "grid"}
        if unexpected_keys:
            raise InputError(
                f"{location} has the unexpected key {quote(min(unexpected_keys))}. "
                "Put estimator parameters in params or grid."
            )
        estimators |= _build_section_estimators(name, section, location)
    return estimators


def _build_section_estimators(
    name: str, section: Mapping[str, Any], location: str
) -> dict[str, Estimator]:
    try:
        estimator_class = pkgutil.resolve_name(section["class"])
        if not (isinstance(estimator_class, type) and hasattr(estimator_class, "fit")):
            raise TypeError(f"{section['class']} is not an estimator class")
        estimator = estimator_class(**section.get("params", {}))
        return variants(name, estimator, **section.get("grid", {}))
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{location} cannot be built: {format_exception(error)}.") from error
