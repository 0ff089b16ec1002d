"""Suppressing warnings in one thread."""

import warnings
from concurrent.futures import ThreadPoolExecutor

from sizeup.utils.warning_filters import ignore_warnings


def test_ignore_warnings_keeps_deprecations_and_warnings_of_other_threads():
    with warnings.catch_warnings(record=True, action="always") as records, ignore_warnings():
        warnings.warn("ignored", stacklevel=1)
        warnings.warn("deprecated", FutureWarning, stacklevel=1)
        with ThreadPoolExecutor(1) as executor:
            executor.submit(warnings.warn, "another thread").result()
    assert [str(record.message) for record in records] == ["deprecated", "another thread"]
