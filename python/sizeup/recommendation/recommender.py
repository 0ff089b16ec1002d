"""`recommend`: the five stages from a table to advice. No other module knows their order."""

from collections.abc import Mapping
from typing import Unpack

from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.metamodels.serialisation import load_meta_model
from sizeup.portfolio.user_algorithms import AlgorithmsLike
from sizeup.recommendation.explainer import explain_ranking
from sizeup.recommendation.meta_features import compute_meta_features
from sizeup.recommendation.request import AdviceRequest, get_metric_name, list_runnable_algorithms
from sizeup.recommendation.result import Advice
from sizeup.recommendation.table_input import read_table_input
from sizeup.recommendation.verification import VerificationSummary, verify_algorithms
from sizeup.recommendation.verifier import Verifier
from sizeup.utils.argument_types import PathLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number, check_seed

_MEASURING_BUDGET_FRACTION = 0.7
"""The largest fraction of the remaining budget that measuring the table may take."""


@entry_point
def recommend(
    table: TableLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    metric: str | Mapping[str, object] | None = "error",
    verify: int = 0,
    budget: float | None = None,
    knowledge: PathLike | KnowledgeBase | None = None,
    algorithms: AlgorithmsLike = (),
    seed: int = 0,
    n_jobs: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> Advice:
    """Rank the portfolio's algorithms for a table, from its measures.

    Parameters
    ----------
    table : Table, path-like, frame or array
        A `Table`, or anything that `sizeup.read` takes.
    y : array-like or str, default=None
        The values to predict, if they are not a column of the table.
    target : str or int, default=None
        The column to predict, by name or by index. In clustering it is excluded.
    task : {"classification", "regression", "clustering"}, default=None
        If None, it is inferred from the target. "clustering" ranks clusterers, and needs no target.
    metric : str, mapping or None, default="error"
        Any that the knowledge base has, such as "mae", "balanced_accuracy", "roc_auc" or
        "log_loss". To verify by a scorer of your own, pass `{name: scorer}`. None means "error".
    verify : int, default=0
        Cross-validate this many of the top algorithms, and update the ranking with the results.
    budget : float, default=None
        Seconds for the call. Measuring takes at most about 70%, on a subsample if necessary. The
        rest is spent on verification, in order of expected benefit per second.
    knowledge : str, path-like or KnowledgeBase, default=None
        A knowledge base from `sizeup.benchmark`. If None, the shipped one is used.
    algorithms : mapping or iterable, default=()
        Your own algorithms in `knowledge`, as passed to `sizeup.benchmark`. They are ranked in any
        case; this makes them available to verification and to `Advice.estimator`.
    seed : int, default=0
        The seed of samples, folds and tie-breaking.
    n_jobs : int, default=None
        The number of threads or processes. If None, `OMP_NUM_THREADS` or every core. The result
        depends on it only through the work that fits into `budget`.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    advice : Advice
        An algorithm that failed its verification, or on most similar reference data sets, is ranked
        last with an infinite error.

    Raises
    ------
    InputError
        If an argument or the table is invalid, or if every algorithm fails.
    """
    check_count("verify", verify, 0)
    check_seed(seed)
    seed = int(seed)
    if budget is not None:
        check_number("budget", budget, 0, 1e7)
    if task == "clustering" and (verify or budget):
        raise InputError(
            f"verify and budget require a supervised task; got {task=}, {verify=}, {budget=}."
        )
    metric = "error" if metric is None else metric
    metric_name = get_metric_name(metric)
    thread_count = resolve_thread_count(n_jobs)
    knowledge_base = KnowledgeBase.open(knowledge)

    with Verifier(budget, thread_count) as verifier:
        # 1. Read the table, and load the meta-model of its task.
        table_input = read_table_input(table, y, target, task, read_options)
        model = load_meta_model(knowledge_base, table_input.task, metric_name)
        runnable_algorithms = list_runnable_algorithms(table_input.task, algorithms)
        request = AdviceRequest(table_input, knowledge_base, metric, runnable_algorithms, seed)

        # 2. Measure the table.
        deadline = verifier.get_deadline(_MEASURING_BUDGET_FRACTION)
        sample = table_input.table.to_sample()
        meta_features = compute_meta_features(sample, seed, thread_count, deadline)

        # 3. Predict the algorithms' errors.
        prior = model.predict_distribution(meta_features.values)
        prior = prior.add_extrapolation_noise(meta_features.extrapolation_amount, seed)

        # 4. Cross-validate the top algorithms, and update the prediction.
        if verify or budget:
            verification = verify_algorithms(request, model, meta_features, prior, verify, verifier)
        else:
            verification = VerificationSummary(posterior=prior)

    # 5. Rank the algorithms, and explain the ranking.
    return explain_ranking(request, model, meta_features, prior, verification)
