"""Digests of users' estimators and scorers."""

import importlib
import sys

import pytest
from sklearn.linear_model import Ridge

from sizeup.utils.digest import compute_digest
from tests.support import run_python


def compile_definition(source):
    namespace = {"__name__": "notebook", "Ridge": Ridge}
    exec(source, namespace)
    return namespace["Custom"]


def test_digest_changes_with_code_and_parameters():
    source = "def help(): return {}\nclass Custom(Ridge):\n def fit(self): return help()"
    expected = compute_digest(compile_definition(source.format(1))(2.0))
    assert compute_digest(compile_definition(source.format(1))(2.0)) == expected
    assert compute_digest(compile_definition(source.format(2))(2.0)) != expected
    assert compute_digest(compile_definition(source.format(1))(3.0)) != expected


@pytest.mark.parametrize(
    "source",
    [
        "import centrelib\ndef Custom(): return centrelib.centre()",
        "from centrelib import centre\ndef Custom(): return centre()",
        "from centrelib import cached\ndef Custom(): return cached()",
        "def Custom():\n import centrelib\n return centrelib.centre()",
        "def Custom():\n from centrelib import centre\n return centre()",
    ],
    ids=["module", "function", "cached_function", "local_module", "local_function"],
)
@pytest.mark.parametrize("location", ["installed", "installed_with_metadata", "own"])
def test_digest_changes_with_library_version_or_code(tmp_path, monkeypatch, source, location):
    """An installed library is identified by its version, and the user's own module by its code."""
    directory = tmp_path / ("project" if location == "own" else "site-packages")
    directory.mkdir()
    monkeypatch.syspath_prepend(directory)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("sizeup.utils.digest._find_distributions", lambda package: distributions)
    distributions = ["centrelib"] if location == "installed_with_metadata" else []

    def compute_library_digest(version):
        result = version if location == "own" else 0
        lines = [f"def centre(): return {result}", "import functools"]
        lines += ["@functools.cache", f"def cached(): return {result}"]
        if location == "installed":
            lines.append(f"__version__ = '{version}'")
        (directory / "centrelib.py").write_text("\n".join(lines))
        (directory / "centrelib.dist-info").mkdir(exist_ok=True)
        (directory / "centrelib.dist-info/METADATA").write_text(f"Version: {version}\n")
        importlib.invalidate_caches()
        try:
            return compute_digest(compile_definition(source))
        finally:
            sys.modules.pop("centrelib", None)

    assert compute_library_digest(1) == compute_library_digest(1) != compute_library_digest(2)


def test_digest_is_independent_of_hash_seed_and_loaded_modules():
    source = """
from sizeup.utils.digest import compute_digest
def first(): return second() + third()
def second(): return first() + third()
def third():
    import click, not_installed
    return "a" in {"a", "b", "c"}
print(compute_digest([first, {second, third}]))
"""
    expected = run_python("-c", source, PYTHONHASHSEED="1").stdout
    assert len(expected.strip()) == 16
    actual = run_python("-c", f"import click as loaded{source}", PYTHONHASHSEED="2").stdout
    assert actual == expected
