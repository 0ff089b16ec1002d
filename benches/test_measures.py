"""`sizeup.profile`, including type inference, and the meta-feature packages."""

import problexity
import pytest
from sklearn.datasets import make_friedman1

import sizeup
from benches.support import make_two_classes, run_code, run_pymfe


@pytest.fixture
def time_implementation(time_call):
    """Time one of `functions`: sizeup in five rounds, and a peer, which is slow, in one."""

    def run_benchmark(workload, implementation, functions):
        rounds = 5 if implementation == "sizeup" else 1
        return time_call(workload, implementation, functions[implementation], rounds)

    return run_benchmark


@pytest.mark.parametrize("implementation", ["sizeup", "pymfe"])
@pytest.mark.parametrize(
    ("name", "row_count"), [("n1", 500), ("n1", 5000), ("n3", 20_000), ("t1", 20_000)]
)
def test_one_measure(time_implementation, name, row_count, implementation):
    X, y = make_two_classes(row_count)

    def run_sizeup():
        return sizeup.profile(X, y, measures=f"complexity.{name}").values.item()

    def run_peer():
        (value,) = run_pymfe(X, y, groups=["complexity"], features=[name]).values()
        return value

    functions = {"sizeup": run_sizeup, "pymfe": run_peer}
    value = time_implementation(f"complexity.{name}, {row_count:,} × 20", implementation, functions)
    if implementation == "sizeup":
        assert 0 < value < 1
    else:
        # pymfe sorts T1's spheres once, and not after each selection.
        assert value == pytest.approx(run_sizeup(), abs=0.02 if name == "t1" else 1e-3)


@pytest.mark.parametrize("implementation", ["sizeup", "pymfe", "problexity"])
@pytest.mark.parametrize("row_count", [500, 5000])
def test_complexity(time_implementation, row_count, implementation):
    X, y = make_two_classes(row_count)

    def run_sizeup():
        return sizeup.profile(X, y, measures="complexity").values["complexity.f3"]

    def run_problexity():
        return problexity.ComplexityCalculator().fit(X, y).report()["complexities"]["f3"]

    functions = {
        "sizeup": run_sizeup,
        "pymfe": lambda: run_pymfe(X, y, groups=["complexity"])["f3.mean"],
        "problexity": run_problexity,
    }
    value = time_implementation(f"complexity, {row_count:,} × 20", implementation, functions)
    assert value == pytest.approx(run_sizeup(), abs=1e-3)


@pytest.mark.parametrize("implementation", ["sizeup", "pymfe"])
@pytest.mark.parametrize("row_count", [500, 2000, 5000])
def test_pymfe_preset(time_implementation, row_count, implementation):
    X, y = make_two_classes(row_count)

    def run_sizeup():
        values = sizeup.profile(X, y, measures="pymfe").values
        return values[["separation.silhouette", "concept.wg_dist_mean", "complexity.lsc"]].tolist()

    def run_peer():
        values = run_pymfe(X, y, groups="all", summary=["mean", "sd"])
        return [values[name] for name in ("sil", "wg_dist.mean", "lsc")]

    functions = {"sizeup": run_sizeup, "pymfe": run_peer}
    actual = time_implementation(f"preset pymfe, {row_count:,} × 20", implementation, functions)
    assert actual == pytest.approx(run_sizeup(), rel=1e-4)


@pytest.mark.parametrize("implementation", ["sizeup", "problexity"])
def test_regression_complexity(time_implementation, implementation):
    X, y = make_friedman1(2000, 20, noise=1, random_state=0)
    names = ("c1", "l1", "s1")

    def run_sizeup():
        values = sizeup.profile(X, y, measures="regression_complexity").values
        return [values[f"regression_complexity.{name}"] for name in names]

    def run_problexity():
        calculator = problexity.ComplexityCalculator(mode="regression").fit(X, y)
        return [calculator.report()["complexities"][name] for name in names]

    functions = {"sizeup": run_sizeup, "problexity": run_problexity}
    actual = time_implementation("regression_complexity, 2,000 × 20", implementation, functions)
    assert actual == pytest.approx(run_sizeup(), abs=1e-3)


@pytest.mark.parametrize(
    ("shape", "arguments", "max_megabytes"),
    [
        ((20_000, 20), "measures=['complexity.n3', 'complexity.t1']", 300),
        ((200_000, 20), "measures=['complexity.n3', 'complexity.t1'], max_rows=None", 3000),
        ((100_000, 20), "measures='complexity', max_rows=None", 1500),
        ((1_000_000, 50), "", 3 * 400 + 500),
        ((200, 20_000), "", 3 * 32 + 500),
    ],
    ids=str,
)
def test_memory(time_call, shape, arguments, max_megabytes):
    statements = [
        "import numpy as np",
        f"X = np.random.default_rng(0).normal(size={shape})",
        "y = X[:, 0] > X[:, 1]",
        f"sizeup.profile(X, y, {arguments})",
    ]
    code = "\n".join(statements)
    workload = f"profile({arguments}), {shape[0]:,} × {shape[1]:,}"
    result = time_call(workload, "sizeup process", lambda: run_code(code), rounds=1)
    assert result.peak_megabytes < max_megabytes
