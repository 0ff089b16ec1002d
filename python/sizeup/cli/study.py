"""`sizeup study`."""

from typing import TYPE_CHECKING, Unpack

import click

import sizeup
from sizeup.cli import options, output

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


class _StudyOptions(options.ExecutionOptions):
    out: str | None
    collection: str | None
    target: str | None
    task: options.TaskName | None
    learner: BaseEstimator | None
    max_rows: int | None
    seed: int
    n_jobs: int | None


@click.command(short_help="Relate meta-features to errors over a collection.")
@click.argument("tables", nargs=-1, required=True)
@click.option("--out", metavar="FILE", help="Store the measures here, so that a rerun resumes.")
@click.option("--collection", metavar="NAME", help="Only this collection of the manifest.")
@click.option(
    "--target", "-t", metavar="COLUMN", help="The target of every table.  [default: the last]"
)
@options.task_filter
@options.learner
@options.max_rows
@options.seed
@options.n_jobs
@options.execution_options
@options.as_json
@options.report
def study(
    tables: tuple[str, ...],
    as_json: bool,
    report_path: str | None,
    **study_options: Unpack[_StudyOptions],
) -> None:
    """Run Amasyalı and Ersoy's study on TABLES: 23 learners, 295 meta-features, and meta-models.

    TABLES is "friedman" for the study's 80 generated tables, or as for `sizeup benchmark`. The
    dendrograms are in the report.
    """
    from sizeup.cli.progress import show_progress

    source = tables if len(tables) > 1 else tables[0]
    with show_progress() as progress:
        result = sizeup.study(source, progress=progress, **study_options)
    output.print_result(result, as_json, report_path)
    output.print_skipped_and_exit(result.skipped)
