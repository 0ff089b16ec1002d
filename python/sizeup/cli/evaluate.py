"""`sizeup evaluate`."""

from typing import TYPE_CHECKING, Literal

import click

import sizeup
from sizeup.cli import inputs, options, output

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_ADVICE_OPTION_NAMES = ("repeats", "n_jobs")
_META_MODEL_OPTION_NAMES = ("algorithm", "algorithms", "measures", "learner", "select")


@click.command(short_help="Test the advice, or a meta-model, on held-out tables.")
@click.argument("file", default=inputs.SHIPPED)
@options.metric
@options.task_filter
@click.option("--repeats", default=3, help="How many times to split the families.  [default: 3]")
@click.option(
    "--kind",
    type=click.Choice(["best", "error", "ranking", "suitable"]),
    help="Test a meta-model of this kind instead. The next five options require it.",
)
@click.option("--algorithm", metavar="NAME", help="Predict its error or suitability.")
@click.option(
    "--algorithms",
    multiple=True,
    callback=options.split_commas,
    metavar="NAMES",
    help="The candidates; a name includes its variants.  [default: all]",
)
@click.option(
    "--measures",
    multiple=True,
    callback=options.split_commas,
    metavar="NAMES",
    help="The inputs.  [default: all that are stored]",
)
@options.learner
@click.option("--select", is_flag=True, help="Select measures by CFS, inside each fold.")
@options.seed
@options.n_jobs
@options.as_json
@options.report
def evaluate(
    file: str,
    metric: str,
    task: options.TaskName | None,
    repeats: int,
    kind: Literal["best", "error", "ranking", "suitable"] | None,
    algorithm: str | None,
    algorithms: list[str],
    measures: list[str],
    learner: BaseEstimator | None,
    select: bool,
    seed: int,
    n_jobs: int | None,
    as_json: bool,
    report_path: str | None,
) -> None:
    """Test the advice from the knowledge base FILE, or the shipped one, on held-out families.

    Gap closed is 0 for always choosing the algorithm that is best on average, and 1 for always
    choosing the one that proved best.
    """
    knowledge = inputs.open_knowledge_base(file)
    if kind is None:
        options.reject_options(
            _META_MODEL_OPTION_NAMES, "{flag} is for a meta-model, and requires --kind."
        )
        scores = sizeup.evaluate(
            knowledge, task=task, metric=metric, repeats=repeats, seed=seed, n_jobs=n_jobs
        )
        output.print_result(scores, as_json, report_path)
        return
    options.reject_options(
        _ADVICE_OPTION_NAMES, "{flag} is for testing the advice, without --kind."
    )
    meta_dataset = sizeup.meta_dataset(
        knowledge,
        kind,
        task=task,
        metric=metric,
        algorithm=algorithm,
        algorithms=algorithms or None,
        measures=measures or None,
    )
    output.print_result(meta_dataset.fit(learner, select=select, seed=seed), as_json, report_path)
