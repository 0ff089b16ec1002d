"""The click options that several commands share, with their callbacks and types."""

from collections.abc import Callable, Container, Iterable
from typing import TYPE_CHECKING, Literal, TypedDict

import click
from click.core import ParameterSource

from sizeup.execution.limits import DEFAULT_TIME_LIMIT
from sizeup.experiment.defaults import DEFAULT_MAX_ROWS
from sizeup.utils.errors import InputError

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

type TaskName = Literal["classification", "regression", "clustering"]
TASK_CHOICE = click.Choice(["classification", "regression", "clustering"])


class TableOptions(TypedDict, total=False):
    """The values of `table_options`: keyword arguments of `sizeup.read`."""

    target: str | None
    task: TaskName | None
    types: dict[str, str]
    drop: tuple[str, ...]
    sep: str | None
    encoding: str | None
    decimal: str | None
    dayfirst: bool | None
    header: bool | None
    sheet: str | None


class ExecutionOptions(TypedDict):
    """The values of `execution_options`."""

    scheduler: str | None
    time_limit: float
    memory_limit: float | None


TABLE_OPTION_NAMES = TableOptions.__optional_keys__
EXECUTION_OPTION_NAMES = ExecutionOptions.__required_keys__


def reject_options(names: Container[str], message_template: str) -> None:
    """Raise `InputError` if the user passed an option in `names`.

    The first such option's flag replaces `{flag}` in `message_template`.
    """
    context = click.get_current_context()
    for parameter in context.command.params:
        name = str(parameter.name)
        if name in names and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            raise InputError(message_template.format(flag=parameter.opts[0]))


def split_commas(
    context: click.Context, option: click.Parameter, values: Iterable[str]
) -> list[str]:
    """Flatten the comma-separated values of a repeatable option."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _apply_thread_limit(
    context: click.Context, option: click.Parameter, n_jobs: int | None
) -> int | None:
    """Limit threads for the whole command, including the reading of its input."""
    if n_jobs is not None:
        from sizeup.utils.parallel import limit_threads

        context.with_resource(limit_threads(n_jobs))
    return n_jobs


def _check_report_path(
    context: click.Context, option: click.Parameter, path: str | None
) -> str | None:
    """Validate `path` before the command starts its computation, which may be long."""
    if path is not None:
        from sizeup.reports.writer import check_report_path

        check_report_path(path)
    return path


def _resolve_learner(
    context: click.Context, option: click.Parameter, name: str | None
) -> BaseEstimator | None:
    from sizeup.portfolio.user_algorithms import resolve_estimator

    return None if name is None else resolve_estimator(name)


def _parse_max_rows(context: click.Context, option: click.Parameter, row_count: int) -> int | None:
    """Convert 0 to None, which means all rows."""
    return row_count or None


def _parse_column_types(
    context: click.Context, option: click.Parameter, values: Iterable[str]
) -> dict[str, str]:
    column_types = {}
    for value in values:
        column, separator, column_type = value.rpartition("=")
        if not separator:
            raise click.BadParameter(f"expected COLUMN=TYPE, such as zip=category; got {value!r}.")
        column_types[column] = column_type.strip()
    return column_types


def _combine_options[F](*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """Return one decorator that adds several options, listed by `--help` in the same order."""

    def add_options(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return add_options


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option("--seed", default=0, help="Seed for samples, folds and ties.  [default: 0]")
n_jobs = click.option(
    "--jobs",
    "-j",
    "n_jobs",
    type=int,
    callback=_apply_thread_limit,
    help="Cores to use.  [default: all]",
)
report = click.option(
    "--report",
    "report_path",
    metavar="FILE",
    callback=_check_report_path,
    help="Also write an HTML page with plots.",
)
metric = click.option(
    "--metric",
    default="error",
    help="error, mae, balanced_accuracy, roc_auc, log_loss, or another in the knowledge base.",
)
task_filter = click.option("--task", type=TASK_CHOICE, help="Use only the tables of this task.")
learner = click.option(
    "--learner",
    callback=_resolve_learner,
    metavar="CLASS",
    help="The meta-learner, such as sklearn.svm.SVR, or a TOML file of one algorithm.",
)
measures = click.option(
    "--measures",
    "-m",
    multiple=True,
    default=["default"],
    callback=split_commas,
    metavar="NAMES",
    help="Presets (default, study, pymfe, all), groups or measures, comma-separated.",
)
algorithms = click.option(
    "--algorithms",
    multiple=True,
    default=["portfolio"],
    callback=split_commas,
    metavar="NAMES",
    help="portfolio, names from it, or your own TOML files, comma-separated.",
)
smiles = click.option(
    "--smiles", metavar="COLUMN", help="Replace this column's molecules by their fragments."
)
max_rows = click.option(
    "--max-rows",
    default=DEFAULT_MAX_ROWS,
    callback=_parse_max_rows,
    help=f"Sample larger tables down to this; 0 uses all rows.  [default: {DEFAULT_MAX_ROWS}]",
)
table_options = _combine_options(
    click.option("--target", "-t", metavar="COLUMN", help="The column to predict."),
    click.option("--task", type=TASK_CHOICE, help="Inferred from the target by default."),
    click.option(
        "--type",
        "types",
        multiple=True,
        callback=_parse_column_types,
        metavar="COLUMN=TYPE",
        help="number, category, boolean, date, identifier or text. Repeatable.",
    ),
    click.option("--drop", multiple=True, metavar="COLUMN", help="Exclude a column. Repeatable."),
    click.option("--sep", help="The separator. This and the next five are detected by default."),
    click.option("--encoding", help="The text encoding, such as cp1250."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--dayfirst/--no-dayfirst", default=None, help="Whether 03/04/2020 is in April."),
    click.option("--header/--no-header", default=None, help="Whether columns have names."),
    click.option("--sheet", help="The sheet of a workbook."),
)
execution_options = _combine_options(
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
    click.option(
        "--time-limit",
        type=float,
        default=DEFAULT_TIME_LIMIT,
        metavar="SECONDS",
        help=f"For one job on one table.  [default: {DEFAULT_TIME_LIMIT}]",
    ),
    click.option(
        "--memory-limit",
        type=float,
        metavar="MB",
        help="For one job.  [default: 80% of memory divided among the jobs, at least 1000]",
    ),
)
