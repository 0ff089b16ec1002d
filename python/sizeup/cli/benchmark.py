"""`sizeup benchmark`."""

from typing import Unpack

import click

import sizeup
from sizeup.cli import options, output


class _BenchmarkOptions(options.ExecutionOptions):
    target: str | None
    task: options.TaskName | None
    algorithms: list[str]
    measures: list[str]
    metrics: list[str]
    max_rows: int | None
    folds: int
    repeats: int
    test_folds: int | None
    extend: bool
    retry: bool
    seed: int
    n_jobs: int | None


@click.command(short_help="Build a knowledge base from a collection of tables.")
@click.argument("tables", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE", help="The knowledge base to write to.")
@click.option("--extend", is_flag=True, help="Start a new file as a copy of the shipped one.")
@click.option(
    "--target",
    "-t",
    metavar="COLUMN",
    help="The target of every table.  [default: the declared one, or the last]",
)
@click.option(
    "--task", type=options.TASK_CHOICE, help="For clustering, the targets are hidden labels."
)
@options.algorithms
@options.measures
@click.option(
    "--metrics",
    multiple=True,
    callback=options.split_commas,
    metavar="NAMES",
    help="Further metrics: scikit-learn's scorers, such as f1_macro.",
)
@options.max_rows
@click.option("--folds", default=5, help="Cross-validation folds.  [default: 5]")
@click.option("--repeats", default=1, help="Cross-validation repeats.  [default: 1]")
@click.option("--test-folds", type=int, help="Run only this many of the folds.  [default: all]")
@click.option("--retry", is_flag=True, help="Retry failed runs.")
@options.seed
@options.n_jobs
@options.execution_options
@options.as_json
def benchmark(
    tables: tuple[str, ...], out: str, as_json: bool, **benchmark_options: Unpack[_BenchmarkOptions]
) -> None:
    """Measure each of TABLES, and cross-validate algorithms on it.

    TABLES is a directory, files, a pattern, a manifest, or openml:ID,ID. Results are saved as they
    arrive: run the command again to resume. It exits with 1 if a table was skipped.
    """
    from sizeup.cli.progress import show_progress

    with show_progress() as progress:
        knowledge = sizeup.benchmark(tables, out, progress=progress, **benchmark_options)
    output.print_table_notes(knowledge.table_notes)
    output.print_result(knowledge, as_json)
    output.print_skipped_and_exit(knowledge.skipped)
