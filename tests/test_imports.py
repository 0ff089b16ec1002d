"""The package's lazy imports."""

import pytest

import sizeup
from tests.support import run_python


@pytest.mark.parametrize(
    ("code", "deferred_modules"),
    [
        ("import sizeup", {"sklearn", "matplotlib", "pandas"}),
        ("from sizeup.cli import main; main(['--help'], standalone_mode=False)", {"numpy"}),
        ("import sizeup; sizeup.recommend([[i % 7] for i in range(50)], range(50))", {"sklearn"}),
    ],
)
def test_slow_imports_are_deferred(code, deferred_modules):
    result = run_python("-c", f"{code}\nimport sys; print(*sys.modules)")
    assert result.returncode == 0, result.stderr
    assert not deferred_modules & set(result.stdout.split())


def test_every_export_resolves():
    assert [name for name in sizeup.__all__ if not hasattr(sizeup, name)] == []
