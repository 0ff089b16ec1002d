"""The concurrent computation of measures."""

import sizeup
from tests.support import make_mixed_table, run_python


def test_concurrent_measures_import_no_library():
    code = """
import sys, sizeup
from sizeup.measures.scheduler import can_run_concurrently

def list_library_modules():
    return {name for name in sys.modules if name.startswith(("scipy", "sklearn"))}

measures = sizeup.measures.select_measures("all")
names = [measure.name for measure in measures if can_run_concurrently(measure)]
frame = sizeup.friedman(80, 5)
for y in (frame["y"], frame.pop("y") > 0):
    expected = list_library_modules()
    sizeup.profile(frame, y, measures=names)
    assert list_library_modules() == expected
"""
    result = run_python("-c", code)
    assert result.returncode == 0, result.stderr


def test_profile_is_same_with_two_threads():
    table = make_mixed_table(300)
    expected = sizeup.profile(table, target="sold", measures=["default", "pymfe"], n_jobs=1)
    actual = sizeup.profile(table, target="sold", measures=["default", "pymfe"], n_jobs=2)
    assert actual.values.equals(expected.values)
    assert actual.undefined == expected.undefined
    assert actual.rows_used == expected.rows_used
