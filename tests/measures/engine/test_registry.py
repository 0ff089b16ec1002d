"""The declaration of custom measures and intermediates."""

import numpy as np
import pytest

import sizeup
from sizeup.measures import Undefined, all_rows, intermediate, measure, vector_measure
from sizeup.measures.engine.registry import CATALOGUE
from tests.support import make_mixed_table


@pytest.fixture(autouse=True)
def _restore_catalogue():
    initial_names = set(CATALOGUE)
    yield
    for name in set(CATALOGUE) - initial_names:
        del CATALOGUE[name]


def test_intermediate_is_computed_once_and_only_if_needed():
    calls = []

    @intermediate(all_rows)
    def count_rows(sample):
        calls.append(len(sample))
        return len(sample)

    measure("mine.half", count_rows)(lambda count: count / 2)
    measure("mine.twice", count_rows)(lambda count: count * 2)
    sizeup.profile(make_mixed_table(), measures="general")
    assert not calls
    assert sizeup.profile(make_mixed_table(), measures="mine").values.tolist() == [30, 120]
    assert calls == [60]


def test_profile_records_reason_if_measure_raises_undefined():
    @measure("mine.never")
    def raise_undefined():
        raise Undefined("it has no value")

    profile = sizeup.profile(make_mixed_table(), measures="mine")
    assert profile.undefined == {"mine.never": "it has no value"}


@pytest.mark.parametrize("compute", [lambda: 1 / 0, lambda: np.nan])
def test_profile_raises_if_measure_fails_or_returns_nan(compute):
    measure("mine.faulty")(compute)
    with pytest.raises(ArithmeticError):
        sizeup.profile(make_mixed_table(), measures="mine")


def test_measure_rejects_built_in_name():
    with pytest.raises(sizeup.InputError, match="already"):
        measure("general.n_rows")(lambda: 0)


def test_vector_measure_rejects_built_in_name():
    with pytest.raises(sizeup.InputError, match="already"):
        vector_measure("statistics.mean")(lambda: [42.0])


def test_recommend_ignores_custom_default_measure():
    expected = sizeup.recommend(make_mixed_table(), target="sold").ranking
    measure("mine.usual", default=True)(lambda: 1.0)
    assert sizeup.recommend(make_mixed_table(), target="sold").ranking.equals(expected)
