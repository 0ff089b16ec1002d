"""What every public function guarantees its caller, as one decorator."""

import inspect
import os
import reprlib
from annotationlib import Format, call_evaluate_function
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType
from typing import (
    Literal,
    TypeAliasType,
    Union,
    Unpack,
    get_args,
    get_origin,
    get_type_hints,
    is_protocol,
    is_typeddict,
)

from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.parallel import limit_threads
from sizeup.utils.warning_filters import preserve_warning_filters

_TYPE_DESCRIPTIONS: dict[type, str] = {
    NoneType: "None",
    bool: "True or False",
    int: "an integer",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Mapping: "a dict",
    Iterable: "a list",
    Callable: "a function",  # type: ignore[dict-item]
}


@dataclass(frozen=True)
class _Parameters:
    """What a function's signature says about its arguments."""

    positional_names: list[str]
    accepted_types: dict[str, list[type]]
    """The types of each parameter that can be checked at run time."""
    keyword_names: list[str] | None
    """Every valid keyword, if the function has `**options: Unpack[SomeTypedDict]`."""


def entry_point[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function or estimator method.

    An argument whose type contradicts its annotation raises `InputError`. The keys of
    `**options: Unpack[SomeTypedDict]` count as parameters, and any other keyword raises it too.
    The `n_jobs` argument, or else the estimator's, limits every thread pool during the call.
    Warning filters and BLAS thread counts are restored afterwards, also when calls overlap in
    several threads.
    """

    @wraps(function)
    def call_function(*args: P.args, **kwargs: P.kwargs) -> R:
        parameters = _inspect_parameters(function)
        if parameters.keyword_names is not None:
            _check_keywords(kwargs, parameters.keyword_names)
        arguments = dict(zip(parameters.positional_names, args, strict=False)) | kwargs
        for name, value in arguments.items():
            if name in parameters.accepted_types:
                _check_type(name, value, parameters.accepted_types[name])
        n_jobs = arguments.get("n_jobs", getattr(arguments.get("self"), "n_jobs", None))
        with preserve_warning_filters(), limit_threads(n_jobs):  # type: ignore[arg-type]
            return function(*args, **kwargs)

    return call_function


@cache
def _inspect_parameters(function: Callable[..., object]) -> _Parameters:
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    positional_names = []
    annotations = {}
    option_annotations = None
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            option_annotations = _unpack_typed_dict(parameter.annotation)
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            annotations[name] = parameter.annotation
            if parameter.kind is not parameter.KEYWORD_ONLY:
                positional_names.append(name)

    keyword_names = None
    if option_annotations is not None:
        annotations = annotations | option_annotations
        keyword_names = [name for name in annotations if name not in ("self", "cls")]

    accepted_types = {}
    for name, annotation in annotations.items():
        types = _resolve_types(annotation)
        if object not in types:
            accepted_types[name] = list(dict.fromkeys(types))
    return _Parameters(positional_names, accepted_types, keyword_names)


def _unpack_typed_dict(annotation: object) -> dict[str, object] | None:
    """Return the annotation of each key of `Unpack[SomeTypedDict]`; None for anything else."""
    if get_origin(annotation) is not Unpack:
        return None
    (typed_dict,) = get_args(annotation)
    if not is_typeddict(typed_dict):
        return None
    return get_type_hints(typed_dict, format=Format.FORWARDREF)


def _resolve_types(annotation: object) -> list[type]:
    """Flatten an annotation into run-time types. `object` stands for one that is not checked."""
    if isinstance(annotation, TypeAliasType):
        # The alias may use a name that is imported only under TYPE_CHECKING.
        return _resolve_types(call_evaluate_function(annotation.evaluate_value, Format.FORWARDREF))
    if is_typeddict(annotation):
        return [Mapping]
    origin = get_origin(annotation) or annotation
    if origin is Union:
        return [type_ for member in get_args(annotation) for type_ in _resolve_types(member)]
    if origin is Literal:
        return [type(value) for value in get_args(annotation)]
    if not isinstance(origin, type) or is_protocol(origin):
        return [object]
    if origin in _TYPE_DESCRIPTIONS or origin.__module__.startswith("sizeup."):
        return [origin]
    if origin.__module__ in ("builtins", "collections.abc") and issubclass(origin, Iterable):
        # An array, a Series or an Index is accepted wherever a list is.
        return [Mapping if issubclass(origin, Mapping) else Iterable]
    return [object]


def _has_type(value: object, expected_type: type) -> bool:
    is_boolean = type(value).__name__ == "bool"  # NumPy's boolean has the same name.
    if expected_type is bool:
        return is_boolean
    if expected_type is int:
        return isinstance(value, Integral) and not is_boolean
    if expected_type is float:
        return isinstance(value, Real) and not is_boolean
    return isinstance(value, expected_type)


def _check_keywords(names: Iterable[str], valid_names: list[str]) -> None:
    for name in names:
        if name not in valid_names:
            raise build_unknown_name_error("keyword argument", name, valid_names)


def _check_type(name: str, value: object, accepted_types: list[type]) -> None:
    if any(_has_type(value, accepted_type) for accepted_type in accepted_types):
        return
    expected = " or ".join(
        _TYPE_DESCRIPTIONS.get(accepted_type, f"a {accepted_type.__name__}")
        for accepted_type in accepted_types
    )
    is_builtin = type(value).__module__ == "builtins"
    received = reprlib.repr(value) if is_builtin else f"a {type(value).__name__}"
    raise InputError(f"{name} must be {expected}, not {received}.")
