"""Rule learners and their peers."""

import gzip
import math

import fim
import numpy as np
import pandas as pd
import pytest
from mlxtend.frequent_patterns import fpgrowth
from mlxtend.preprocessing import TransactionEncoder
from sklearn.tree import DecisionTreeClassifier

from benches.support import make_two_classes, read_mutagenesis_smiles
from sizeup import rules
from sizeup.rules import relational

ITEMSET_CASES = [
    ("chess", 0.8),
    ("chess", 0.6),
    ("mushroom", 0.3),
    ("mushroom", 0.1),
    ("retail", 0.01),
    ("retail", 0.001),
]
PYFIM_MINERS = {"pyfim fpgrowth": fim.fpgrowth, "pyfim eclat": fim.eclat}
CLAUSE_LEARNERS = {"foil": relational.foil, "progol": relational.progol}


def read_baskets(path):
    with gzip.open(path, "rt") as file:
        return [list(map(int, line.split())) for line in file if line.strip()]


@pytest.mark.parametrize("implementation", ["sizeup", *PYFIM_MINERS, "mlxtend"])
@pytest.mark.parametrize(("name", "support"), ITEMSET_CASES)
def test_itemsets(time_call, shared_directory, name, support, implementation):
    baskets = read_baskets(shared_directory / f"data/transactions/{name}.dat.gz")
    workload = f"itemsets, {name} at {support}"
    expected = rules.frequent_itemsets(baskets, support)
    if implementation == "sizeup":
        frame = time_call(workload, "sizeup", lambda: rules.frequent_itemsets(baskets, support))
        itemset_counts = zip(frame["itemset"], frame["count"], strict=True)
    elif implementation == "mlxtend":  # Its encoding is not timed.
        encoder = TransactionEncoder().fit(baskets)
        indicators = pd.DataFrame(encoder.transform(baskets))
        frame = time_call(workload, "mlxtend", lambda: fpgrowth(indicators, support), rounds=1)
        itemsets = ([encoder.columns_[index] for index in indices] for indices in frame["itemsets"])
        itemset_counts = zip(itemsets, (frame["support"] * len(baskets)).round(), strict=True)
    else:
        mine = PYFIM_MINERS[implementation]
        min_count = math.ceil(support * len(baskets))
        itemset_counts = time_call(workload, implementation, lambda: mine(baskets, supp=-min_count))
        # pyfim omits the itemsets that occur in every basket.
        universal_itemsets = expected.query("support == 1")["itemset"]
        itemset_counts += [(itemset, len(baskets)) for itemset in universal_itemsets]
    actual = {tuple(sorted(itemset)): count for itemset, count in itemset_counts}
    assert actual == dict(zip(expected["itemset"], expected["count"], strict=True))


@pytest.mark.parametrize("implementation", ["sizeup", "scikit-learn"])
@pytest.mark.parametrize("row_count", [100, 10_000, 100_000])
def test_tree(time_call, implementation, row_count):
    X, y = make_two_classes(row_count)
    if implementation == "sizeup":
        model = rules.RuleTreeClassifier("gain", min_samples_leaf=1, confidence=None)
    else:
        model = DecisionTreeClassifier(criterion="entropy")
    time_call(f"a full tree, {row_count:,} × 20", implementation, lambda: model.fit(X, y), rounds=2)
    assert model.score(X, y) == 1


def make_conjunction_table(row_count):
    """Make 50 ternary columns. `y` is a conjunction of two, with 5% label noise."""
    rng = np.random.default_rng(row_count)
    frame = pd.DataFrame(rng.integers(3, size=(row_count, 50))).add_prefix("x")
    is_flipped = rng.random(row_count) < 0.05
    frame["y"] = ((frame["x3"] == 0) & (frame["x17"] == 2)) ^ is_flipped
    return frame


@pytest.mark.parametrize("row_count", [10_000, 100_000, 1_000_000])
def test_cascade_of_wide_table(time_call, row_count):
    frame = make_conjunction_table(row_count)
    workload = f"cascade, {row_count:,} × 50"
    cascade = time_call(workload, "sizeup", lambda: rules.cascade(frame, target="y"), rounds=1)
    assert set(cascade.rules[0].conditions) == {"x3 = 0", "x17 = 2"}


@pytest.mark.parametrize("row_count", [10_000, 100_000, 1_000_000])
def test_greedy_reduct_of_wide_table(time_call, row_count):
    frame = make_conjunction_table(row_count)
    workload = f"greedy reduct, {row_count:,} × 50"
    reducts = time_call(
        workload, "sizeup", lambda: rules.reducts(frame, "y", greedy=True), rounds=1
    )
    assert frame.groupby(list(reducts[0]))["y"].nunique().max() == 1


@pytest.mark.parametrize("method", CLAUSE_LEARNERS)
@pytest.mark.parametrize("background", ["atom_bond", "atom_bond ring_struc logp lumo"])
def test_mutagenesis(time_call, shared_directory, method, background):
    directory = shared_directory / "data/mutagenesis"
    background_paths = [directory / f"{name}.pl" for name in background.split()]
    fold_paths = [directory / f"examples_188_s{number}.pl" for number in range(1, 11)]

    def cross_validate():
        is_correct = []
        for test_path in fold_paths:
            training_paths = [path for path in fold_paths if path != test_path]
            facts = relational.Facts.read(*background_paths, *training_paths)
            program = CLAUSE_LEARNERS[method](facts, "active")
            test_facts = relational.Facts.read(test_path)
            positives = test_facts.decode(test_facts.relations["active"])
            negatives = test_facts.decode(test_facts.denied["active"])
            is_correct.extend(program.predict(facts, positives))
            is_correct.extend(~program.predict(facts, negatives))
        return is_correct

    outcomes = time_call(f"{method}, ten folds, {background}", "sizeup", cross_validate, rounds=1)
    accuracy = np.mean(outcomes)
    print(f"\n{method} from {background}: {accuracy:.1%} of {len(outcomes)}")
    majority_accuracy = 125 / 188
    assert accuracy > (0.8 if "logp" in background else majority_accuracy)


def test_cascade_of_fragments(time_call, shared_directory):
    frame = read_mutagenesis_smiles(shared_directory)
    activity = np.loadtxt(shared_directory / "data/mutagenesis/mutag_188_target.txt")
    frame["mutagen"] = np.where(activity > 0, "yes", "no")

    def fit_cascade():
        return rules.cascade(relational.molecule_table(frame, "smiles", target="mutagen"))

    cascade = time_call("cascade of 188 molecules' fragments", "sizeup", fit_cascade, rounds=1)
    print(f"\n{cascade.rules!r}")
    assert 0 < len(cascade.rules) <= 12
