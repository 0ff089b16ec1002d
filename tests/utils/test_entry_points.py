"""The argument checks of every public function."""

import inspect
from annotationlib import Format
from typing import NotRequired, TypedDict, Unpack

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup import cluster, learners, rules, stats
from sizeup.rules import relational
from sizeup.utils.entry_points import entry_point
from tests.support import make_mixed_table

# These run in inner loops, start no thread and check their own arguments.
UNDECORATED = {"between_squares", "sum_of_squares", "molecule_graph"}


PUBLIC_PACKAGES = [sizeup, cluster, learners, rules, relational, stats]


class FormatOptions(TypedDict, total=False):
    separator: str | None
    widths: NotRequired[list[int]]


@entry_point
def collect_options(*, target: str | None = None, **options: Unpack[FormatOptions]):
    return options


def find_public_functions(package):
    exports = {name: getattr(package, name) for name in package.__all__}
    return {name: value for name, value in exports.items() if inspect.isfunction(value)}


@pytest.mark.parametrize("package", PUBLIC_PACKAGES)
def test_every_public_function_is_an_entry_point(package):
    functions = find_public_functions(package)
    undecorated = {name for name, value in functions.items() if not hasattr(value, "__wrapped__")}
    assert undecorated <= UNDECORATED


def test_unpacked_options_of_valid_types_are_passed_on():
    options = {"separator": None, "widths": np.arange(2)}
    assert collect_options(target="y", **options).keys() == options.keys()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seperator": ","}, r"no keyword argument 'seperator'\. Did you mean 'separator'"),
        ({"taget": "y"}, r"no keyword argument 'taget'\. Did you mean 'target'"),
        ({"options": {}}, r"'options'\. Choose from 'target', 'separator', 'widths'\."),
        ({"separator": 1}, "separator must be a string or None, not 1"),
        ({"widths": 1}, "widths must be a list, not 1"),
    ],
)
def test_invalid_unpacked_option_raises_error_that_names_it(options, message):
    with pytest.raises(sizeup.InputError, match=message):
        collect_options(**options)


def test_untyped_variadic_keywords_are_not_checked():
    @entry_point
    def collect_parameters(**parameters: object):
        return parameters

    assert collect_parameters(alpha=1) == {"alpha": 1}


@pytest.mark.parametrize("package", PUBLIC_PACKAGES)
def test_every_function_with_read_options_rejects_a_misspelt_option(package):
    for function in find_public_functions(package).values():
        signature = inspect.signature(function, annotation_format=Format.STRING)
        if "read_options" in signature.parameters:
            with pytest.raises(sizeup.InputError, match=r"'encodng'\. Did you mean 'encoding'"):
                function(encodng="utf-8")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: sizeup.read(make_mixed_table(), target=["sold"]),
            r"target must be a string .* \['sold'\]",
        ),
        (
            lambda: sizeup.read(make_mixed_table(), target=make_mixed_table()["sold"]),
            "target must be .* not a Series",
        ),
        (
            lambda: sizeup.read(make_mixed_table(), header=0),
            "header must be True or False or None, not 0",
        ),
        (lambda: sizeup.read(make_mixed_table(), types=["town"]), "types must be a dict"),
        (lambda: sizeup.read(make_mixed_table(), drop=[["town"]]), "name or its position"),
        (
            lambda: sizeup.recommend(make_mixed_table(), target="sold", budget="1m"),
            "budget must be a number",
        ),
        (
            lambda: sizeup.recommend(make_mixed_table(), target="sold", knowledge=1),
            "knowledge must be",
        ),
        (lambda: sizeup.recommend(make_mixed_table(), target="sold", algorithms=1), "algorithm"),
        (lambda: sizeup.profile(make_mixed_table(), n_jobs=1.5), "n_jobs must be an integer"),
        (
            lambda: sizeup.profile_many([make_mixed_table()], progress=True),
            "progress must be a function",
        ),
        (lambda: sizeup.percentiles({}), "profile must be a Profile"),
        (lambda: sizeup.variants("ridge", "Ridge"), "estimator must be"),
        (lambda: stats.anova(1.5), "groups must be a frame"),
        (lambda: stats.holm("0.1"), "p_values must have 1 dimension"),
        (lambda: rules.sequential_patterns([1, 2]), "sequences must be"),
        (lambda: relational.foil(1, "p"), "facts must be"),
    ],
)
def test_wrong_argument_type_raises_error_that_names_the_parameter(call, message):
    with pytest.raises(sizeup.InputError, match=message):
        call()


def test_numpy_scalars_and_indexes_are_accepted():
    frame = make_mixed_table()
    table = sizeup.read(frame, target=np.int64(-1), drop=frame.columns[:2], header=np.True_)
    assert (table.target, table.n_features) == ("sold", 2)
    y = frame.pop("price")
    models = [sizeup.AutoRegressor(verify=0, random_state=seed) for seed in (3, np.int64(3))]
    pd.testing.assert_frame_equal(*(model.fit(frame, y).ranking_ for model in models))
