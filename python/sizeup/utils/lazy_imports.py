"""Lazy exports, which keep the import of a package fast."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def build_lazy_getattr(package: str, export_modules: Mapping[str, str]) -> Callable[[str], Any]:
    """Build a package's `__getattr__`. `export_modules` maps each name to its submodule."""

    def load_export(name: str) -> object:
        if name not in export_modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{export_modules[name]}")
        return getattr(module, name)

    return load_export
