"""The published tables and results are Ziarko's (1991, 1993)."""

import pandas as pd
import pytest
from hypothesis import given

from sizeup.rules import RoughSet, core, reducts
from tests.rules.tables import CATEGORICAL_TABLES, find_conjunctions, select_rows


@pytest.fixture
def temperature(shared_directory):
    frame = pd.read_csv(shared_directory / "reference/rules/ziarko_temperature.csv")
    return frame.set_axis(frame.index + 1)


def parse_sets(*texts):
    return {frozenset(text.split()) for text in texts}


def test_reducts_and_regions_match_the_temperature_table(temperature):
    features = temperature.drop(columns="Temperature")
    assert set(reducts(features)) == parse_sets("Size Height Energy", "Size Height Current")
    assert core(features) == {"Size", "Height"}
    rough_set = RoughSet(temperature, "Temperature")
    assert set(rough_set.reducts()) == parse_sets("Height Energy", "Height Current")
    assert rough_set.core() == {"Height"}
    expected_significance = {"Size": 0, "Height": 3 / 8, "Energy": 0, "Current": 0}
    assert rough_set.significance().to_dict() == expected_significance
    regions = rough_set.regions(1, "Height")
    assert [region.tolist() for region in regions] == [[4, 5, 7], [1, 2, 6, 8], [3]]
    assert regions.upper.tolist() == [1, 2, 4, 5, 6, 7, 8]
    assert rough_set.dependency("Height") == 1 / 2


def test_variable_precision_matches_the_temperature_table(temperature):
    block = {1, 3, 4, 5, 6}
    exact_regions = RoughSet(temperature, "Temperature").regions(1, "Energy")
    assert block <= set(exact_regions.boundary)
    relaxed_regions = RoughSet(temperature, "Temperature", beta=0.4).regions(1, "Energy")
    assert block <= set(relaxed_regions.negative)
    expected_reducts = parse_sets("Current", "Height Energy")
    assert set(reducts(temperature, "Temperature", beta=0.25)) == expected_reducts


def test_decision_matrix_and_rules_match_the_temperature_table(temperature):
    rough_set = RoughSet(temperature, "Temperature")
    shared_conditions = ("Energy = 2", "Current = 1")
    assert rough_set.decision_matrix(1).loc[2].to_dict() == {
        1: ("Size = 1", *shared_conditions),
        3: ("Height = 0", *shared_conditions),
        6: shared_conditions,
    }
    texts = {" ".join(rule.conditions + rule.then).replace(" = ", "") for rule in rough_set.rules()}
    assert texts == {
        "Energy2 Temperature1",
        "Current1 Temperature1",
        "Height2 Temperature1",
        "Height1 Temperature0",
        "Height0 Energy1 Temperature0",
        "Height0 Current0 Temperature0",
        "Size0 Current0 Temperature0",
    }


def test_reducts_and_rules_match_the_cars_table(shared_directory):
    cars = shared_directory / "reference/rules/ziarko_cars.csv"
    non_core_columns = (
        "size displace",
        "cyl comp power",
        "size comp power",
        "size cyl power",
        "size cyl comp",
        "size cyl turbo trans",
        "cyl turbo displace comp trans",
    )
    expected_reducts = parse_sets(*(f"{columns} fuelsys weight" for columns in non_core_columns))
    assert set(reducts(cars, target="mileage")) == expected_reducts
    rough_set = RoughSet(cars, "mileage")
    assert rough_set.core() == {"fuelsys", "weight"}
    assert rough_set.dependency() == 1
    assert rough_set.dependency(rough_set.core()) == 5 / 21
    assert rough_set.significance()[["fuelsys", "weight"]].tolist() == pytest.approx([2 / 21] * 2)
    counts = rough_set.rules().frame()["then"].str[0].value_counts()
    assert counts.to_dict() == {"mileage = high": 16, "mileage = medium": 49, "mileage = low": 7}
    reduct_counts = [len(reducts(cars, "mileage", beta=beta)) for beta in (0.1, 0.2, 0.25, 1 / 3)]
    assert reduct_counts == [3, 3, 5, 7]


@given(CATEGORICAL_TABLES)
def test_rules_match_brute_force(frame):
    certain = {
        conditions
        for conditions in find_conjunctions(frame)
        if select_rows(frame, conditions)["y"].nunique() == 1
    }
    expected = [
        conditions
        for conditions in certain
        if not any(set(other) < set(conditions) for other in certain)
    ]
    rules = RoughSet(frame, "y").rules()
    assert sorted(rule.conditions for rule in rules) == sorted(expected)
    assert all(rule.rows.equals(select_rows(frame, rule.conditions).index) for rule in rules)
