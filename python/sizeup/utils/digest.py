"""A digest of a user's estimator or scorer that changes with its parameters, code or libraries."""

import dis
import importlib.machinery
import importlib.util
import sys
import types
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from hashlib import blake2b
from importlib import metadata

import numpy as np

_SCALAR_TYPES = (str, bytes, int, float, complex, bool, type(None), np.generic, range)


def compute_digest(value: object) -> str:
    """Compute a digest that is equal in every process. A library is identified by its version."""
    description = _Describer().describe_object(value, ())
    return blake2b(repr(description).encode(), digest_size=8).hexdigest()


class _Describer:
    """Builds nested lists of scalars. A function or class is expanded only once."""

    def __init__(self) -> None:
        self._expanded: set[type | types.FunctionType] = set()

    def describe_object(self, value: object, ancestor_ids: tuple[int, ...]) -> object:
        if isinstance(value, _SCALAR_TYPES):
            return value
        if id(value) in ancestor_ids:
            return "itself"
        describe_part = partial(self.describe_object, ancestor_ids=(*ancestor_ids, id(value)))
        if isinstance(value, list | tuple):
            return list(map(describe_part, value))
        if isinstance(value, set | frozenset):
            # The order of a set differs between processes, so no member may affect another.
            return sorted(
                repr(_Describer().describe_object(member, ancestor_ids)) for member in value
            )
        if isinstance(value, dict):
            return sorted(repr(describe_part(pair)) for pair in value.items())
        if isinstance(value, np.ndarray):
            return describe_part(value.tolist())
        if isinstance(value, types.ModuleType):
            return value.__name__, _get_installed_version(value.__name__)
        if isinstance(value, type | types.FunctionType):
            if version := _get_installed_version(value.__module__):
                return value.__module__, value.__qualname__, version
            if value in self._expanded:
                return value.__qualname__
            self._expanded.add(value)
        return describe_part(_decompose_object(value))


def _decompose_object(value: object) -> object:
    """Return the parts that determine the behaviour of a class, function or instance."""
    if isinstance(value, type):
        attributes = {
            name: attribute
            for name, attribute in vars(value).items()
            if callable(attribute) or not name.startswith("_")
        }
        return value.__qualname__, value.__bases__, attributes
    if isinstance(value, types.FunctionType):
        return _get_function_parts(value)
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, staticmethod | classmethod | property):
        return getattr(value, "__func__", None) or value.fget  # type: ignore[union-attr]
    if hasattr(value, "get_params"):
        return type(value), value.get_params(deep=False)
    try:
        state = value.__reduce_ex__(2)
    except TypeError:  # It cannot be pickled, so it cannot be sent to a worker either.
        return type(value)
    if isinstance(state, str):  # A compiled or cached function is pickled by its name.
        version = _get_installed_version(getattr(value, "__module__", None))
        return state, version, getattr(value, "__wrapped__", None)
    # The fourth and fifth parts are iterators over list items and dict items.
    items = [list(iterator or ()) for iterator in state[3:5]]
    return [*state[:3], *items]


def _get_function_parts(function: types.FunctionType) -> tuple[object, ...]:
    code_objects = list(_walk_code(function.__code__))
    names = sorted({name for code in code_objects for name in code.co_names})
    used_globals = {name: function.__globals__.get(name) for name in names}
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    package = function.__globals__.get("__package__")
    imports = [
        _resolve_import(name, package) for code in code_objects for name in _find_imports(code)
    ]
    defaults = [function.__defaults__, function.__kwdefaults__]
    attributes = _find_module_attributes([*used_globals.values(), *cells, *imports], names)
    return function.__code__, defaults, cells, used_globals, imports, attributes


def _walk_code(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _walk_code(constant)


def _find_imports(code: types.CodeType) -> Iterator[str]:
    """Yield the module of each import statement, with a leading dot for each relative level."""
    instructions = [item for item in dis.get_instructions(code) if item.opname != "EXTENDED_ARG"]
    for index, instruction in enumerate(instructions):
        if instruction.opname == "IMPORT_NAME":
            level = instructions[index - 2].argval  # The level and the names are loaded first.
            yield "." * level + instruction.argval


def _resolve_import(name: str, package: str | None) -> object:
    """Return the version of a library, without importing it if possible, or else the module."""
    with suppress(Exception):  # The import may be optional, or work only on a cluster.
        name = importlib.util.resolve_name(name, package)
        top_level = name.partition(".")[0]
        if top_level in sys.stdlib_module_names or top_level == "sizeup":
            return name
        spec = importlib.util.find_spec(top_level)
        if spec and _is_installed(spec) and (version := _get_distribution_version(top_level)):
            return name, version
        return importlib.import_module(name)
    return name


def _find_module_attributes(values: list[object], names: list[str]) -> dict[str, object]:
    """Return the functions, classes and constants with these names in the user's own modules."""
    attributes: dict[str, object] = {}
    modules = [value for value in values if isinstance(value, types.ModuleType)]
    for module in modules:
        if _get_installed_version(module.__name__):
            continue
        for name in (*names, "__version__"):
            value = vars(module).get(name)
            if isinstance(value, types.ModuleType):
                if value not in modules:
                    modules.append(value)
            elif not callable(value) and not isinstance(value, (*_SCALAR_TYPES, tuple)):
                continue  # Mutable state, such as a cache, would make the digest unstable.
            attributes[f"{module.__name__}.{name}"] = value
    return attributes


def _get_installed_version(module_name: str | None) -> str | None:
    """Return the version of a module's library, or None for the user's own code."""
    package = str(module_name).partition(".")[0]
    if package in sys.stdlib_module_names or package == "sizeup":
        return package
    module = sys.modules.get(package)
    if package == "__main__" or not _is_installed(getattr(module, "__spec__", None)):
        return None
    version = getattr(module, "__version__", None) or _get_distribution_version(package)
    return str(version or "unknown")


def _is_installed(spec: importlib.machinery.ModuleSpec | None) -> bool:
    if spec is None:
        return False
    # A namespace package has directories, and no origin.
    location = str(spec.origin or list(spec.submodule_search_locations or ()))
    return "site-packages" in location or "dist-packages" in location


def _get_distribution_version(package: str) -> str:
    return ",".join(map(metadata.version, _find_distributions(package)))


@cache
def _find_distributions(package: str) -> list[str]:
    """Cached, because it reads the metadata of every installed distribution."""
    return sorted(set(metadata.packages_distributions().get(package, ())))
