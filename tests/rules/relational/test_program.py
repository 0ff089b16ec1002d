"""The programs that both FOIL and Progol learn."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from sizeup.rules.relational import foil, progol
from tests.rules.relational.examples import FAMILY, GRANDPARENT_CLAUSE

pytestmark = pytest.mark.parametrize("learn", [foil, progol])


def test_grandparent_clause_is_learnt_and_predicts_on_new_facts(learn):
    program = learn(FAMILY, "grandparent")
    assert str(program) in (GRANDPARENT_CLAUSE, "grandparent(A,B) :- parent(C,B), parent(A,C).")
    assert program.rules[0].rows.tolist() == [(1, 4), (1, 5)]
    new_facts = {"parent": pd.DataFrame({"of": ["ann", "bob"], "is": ["bob", "cy"]})}
    predictions = program.predict(new_facts, [("ann", "cy"), ("ann", "bob"), ("zed", "cy")])
    assert predictions.tolist() == [True, False, False]


def make_trains(query, seed):
    """Make facts about 150 trains of three cars. A train is eastbound if a car matches `query`."""
    rng = np.random.default_rng(seed)
    cars = pd.DataFrame({"train": [f"t{index // 3}" for index in range(3 * 150)]})
    cars["car"] = [f"c{index}" for index in cars.index]
    cars["colour"] = rng.choice(["red", "blue", "green", "grey"], len(cars))
    cars["weight"] = rng.uniform(0, 10, len(cars)).round(2)
    facts = {
        "has": cars[["train", "car"]],
        "colour": cars[["car", "colour"]],
        "weight": cars[["car", "weight"]],
    }
    return facts, cars.eval(query).groupby(cars["train"]).any()


@pytest.mark.parametrize(
    "query", ["colour == 'red' and weight > 5", "colour == 'red' or weight < 1"]
)
def test_constants_and_thresholds_generalise_to_new_facts(learn, query):
    training_facts, y_train = make_trains(query, seed=0)
    program = learn(training_facts | {"east": y_train.index[y_train]}, "east")
    test_facts, y_test = make_trains(query, seed=1)
    assert (program.predict(test_facts, y_test.index) == y_test).mean() > 0.96, program


def test_sibling_clause_has_an_inequality(learn):
    parents = [(f"p{index // 3}", f"c{index}") for index in range(12)]
    siblings = [
        (child, other_child)
        for (parent, child), (other_parent, other_child) in product(parents, repeat=2)
        if parent == other_parent and child != other_child
    ]
    (rule,) = learn({"parent": parents, "sibling": siblings}, "sibling").rules
    assert rule.contingency_table[:3] == (24, 0, 0)
    assert "A \\== B" in str(rule)


def test_exceeded_time_limit_adds_a_note(learn):
    assert learn(FAMILY, "grandparent", time_limit=0).rules.notes[-1].kind == "time"
