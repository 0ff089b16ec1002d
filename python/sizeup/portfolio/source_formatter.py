"""Formatting estimators, their specifications and their arguments as Python expressions."""

import sys
from collections import defaultdict
from collections.abc import Callable
from inspect import signature
from itertools import batched
from typing import TYPE_CHECKING

from sizeup.portfolio.estimator_spec import EstimatorSpec

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_LINE_WIDTH = 92
_INDENT_WIDTH = 4
_FLOATS_PER_LINE = 8

type _Item = tuple[str, object]
"""An argument or element with its prefix, such as "alpha=" or "'C': "."""


class SourceFormatter:
    """Formats values as source, and collects the imports that the source needs.

    `rewrite_spec` is applied to each specification before it is formatted. With `round_floats`,
    floats have four significant digits.
    """

    def __init__(
        self, rewrite_spec: Callable[[EstimatorSpec], EstimatorSpec], round_floats: bool
    ) -> None:
        self._rewrite_spec = rewrite_spec
        self._round_floats = round_floats
        self._names_by_module: dict[str, set[str]] = defaultdict(set)

    def format_imports(self) -> str:
        """Return the import statements for all values that have been formatted."""
        return "\n".join(
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self._names_by_module.items())
        )

    def format_value(self, value: object, indent: int = 0, prefix: str = "") -> str:
        """Format a value on one line if it fits, and otherwise with one item on each line."""
        if hasattr(value, "get_params") and not isinstance(value, type):
            value = _convert_to_spec(value)
        if isinstance(value, EstimatorSpec):
            spec = self._rewrite_spec(value)
            items: list[_Item] = [("", argument) for argument in spec.arguments]
            items += [(f"{name}=", argument) for name, argument in spec.keywords.items()]
            name = self._add_import(spec.dotted_name)
            return self._format_items(f"{prefix}{name}(", items, ")", indent)
        if type(value) is dict:
            items = [(f"{key!r}: ", element) for key, element in value.items()]
            return self._format_items(prefix + "{", items, "}", indent)
        if type(value) is list:
            items = [("", element) for element in value]
            return self._format_items(prefix + "[", items, "]", indent)
        if type(value) is tuple:
            items = [("", element) for element in value]
            return self._format_items(prefix + "(", items, ")", indent, needs_comma=len(value) == 1)
        return prefix + self._format_scalar(value)

    def _format_items(
        self, opening: str, items: list[_Item], closing: str, indent: int, needs_comma: bool = False
    ) -> str:
        item_indent = indent + _INDENT_WIDTH
        texts = [self.format_value(value, item_indent, prefix) for prefix, value in items]
        trailing_comma = "," if needs_comma else ""
        line = f"{opening}{', '.join(texts)}{trailing_comma}{closing}"
        if "\n" not in line and indent + len(line) < _LINE_WIDTH:
            return line
        if all(isinstance(value, float) for _, value in items):
            texts = [", ".join(batch) for batch in batched(texts, _FLOATS_PER_LINE, strict=False)]
        body = "".join(f"{' ' * item_indent}{text},\n" for text in texts)
        return f"{opening}\n{body}{' ' * indent}{closing}"

    def _format_scalar(self, value: object) -> str:
        if hasattr(value, "tolist"):
            return repr(value.tolist())
        if isinstance(value, float):
            number = float(f"{value:.4g}") if self._round_floats else value
            return repr(number) if abs(value) < 1e308 else f"float('{value}')"
        if hasattr(value, "__name__"):
            return self._add_import(_find_public_path(value, value.__name__))
        return repr(value)

    def _add_import(self, dotted_name: str) -> str:
        """Record the import of `dotted_name`, and return the name that it binds."""
        module, _, name = dotted_name.rpartition(".")
        self._names_by_module[module].add(name)
        return name


def _convert_to_spec(estimator: BaseEstimator) -> EstimatorSpec:
    """Specify an estimator by the parameters that differ from their defaults."""
    estimator_class = type(estimator)
    parameters = signature(estimator_class).parameters
    keywords = {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in parameters or repr(value) != repr(parameters[name].default)
    }
    return EstimatorSpec(_find_public_path(estimator_class, estimator_class.__name__), (), keywords)


def _find_public_path(definition: object, name: str) -> str:
    """Return the shortest dotted path from which a class or function can be imported."""
    module_parts = definition.__module__.split(".")
    for length in range(1, len(module_parts)):
        package = ".".join(module_parts[:length])
        if getattr(sys.modules.get(package), name, None) is definition:
            return f"{package}.{name}"
    return f"{definition.__module__}.{name}"
