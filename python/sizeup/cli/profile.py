"""`sizeup profile`."""

import os
from typing import Literal, NotRequired, Unpack

import click

import sizeup
from sizeup.cli import options, output
from sizeup.utils.errors import InputError


class _ProfileOptions(options.TableOptions):
    """The keyword arguments that `sizeup.profile` and `sizeup.profile_many` share."""

    measures: list[str]
    summaries: list[str]
    distance: Literal["gower", "euclidean"]
    seed: int
    max_rows: NotRequired[None]


def _print_measure_list(context: click.Context, option: click.Parameter, is_set: bool) -> None:
    if is_set:
        from sizeup.cli.measure_list import format_measure_list
        from sizeup.measures import select_measures

        click.echo("\n".join(format_measure_list(select_measures("all"))))
        context.exit()


@click.command(short_help="Measure a table, or a collection.")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", metavar="CSV", help="Measure a collection, and write a row for each table.")
@options.table_options
@options.measures
@click.option(
    "--summaries",
    multiple=True,
    default=["mean,sd"],
    callback=options.split_commas,
    metavar="KINDS",
    help="Summaries of vector measures: mean, sd, quantiles, histogram.  [default: mean,sd]",
)
@click.option(
    "--distance",
    type=click.Choice(["gower", "euclidean"]),
    default="gower",
    help="For the group complexity.  [default: gower]",
)
@click.option("--exact", is_flag=True, help="Visit all pairs of rows, even beyond 50,000 rows.")
@click.option(
    "--hardest",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Also list the N hardest rows.",
)
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_measure_list,
    help="List the measures, and exit.",
)
@options.seed
@options.n_jobs
@options.execution_options
@options.as_json
@options.report
def profile(
    files: tuple[str, ...],
    out: str | None,
    exact: bool,
    hardest: int,
    n_jobs: int | None,
    scheduler: str | None,
    time_limit: float,
    memory_limit: float | None,
    as_json: bool,
    report_path: str | None,
    **profile_options: Unpack[_ProfileOptions],
) -> None:
    """Measure the table in FILE. Without --target, only measures that need none have a value.

    FILE is CSV, TSV, ARFF, KEEL, a workbook or Parquet, compressed or not; - is standard input.

    With --out it is a collection, as for `sizeup benchmark`, whose targets are the declared or last
    columns by default. Run the command again to resume.
    """
    from sizeup.measures.diagnosis import Diagnosis

    if exact:
        profile_options["max_rows"] = None
    if profile_options["task"] == "clustering":
        raise InputError(
            "--task clustering does not apply to profile; omit it and pass --measures structure."
        )
    if out:
        options.reject_options(
            ("report_path", "hardest"), "{flag} is for one table, and --out for a collection."
        )
        execution_options = options.ExecutionOptions(
            scheduler=scheduler, time_limit=time_limit, memory_limit=memory_limit
        )
        _profile_collection(files, out, n_jobs, as_json, execution_options, profile_options)
        return
    if len(files) > 1 or os.path.isdir(files[0]):
        raise InputError("A collection of tables requires --out, the CSV file to write.")
    options.reject_options(
        options.EXECUTION_OPTION_NAMES, "{flag} is for a collection, with --out."
    )
    result = sizeup.profile(files[0], n_jobs=n_jobs, **profile_options)
    hardest_rows = None
    if hardest:
        hardness = sizeup.row_hardness(
            result.table,
            distance=profile_options["distance"],
            seed=profile_options["seed"],
            n_jobs=n_jobs,
        )
        hardest_rows = hardness.nlargest(hardest, hardness.columns[0])
    used_options = {**profile_options, "exact": exact, "hardest": hardest}
    output.print_result(Diagnosis(result, hardest_rows, used_options), as_json, report_path)


def _profile_collection(
    files: tuple[str, ...],
    out: str,
    n_jobs: int | None,
    as_json: bool,
    execution_options: options.ExecutionOptions,
    profile_options: _ProfileOptions,
) -> None:
    from sizeup.cli.progress import show_progress
    from sizeup.data.notes import Note

    with show_progress() as progress:
        frame = sizeup.profile_many(
            files, out, n_jobs=n_jobs, progress=progress, **execution_options, **profile_options
        )
    table_notes = {
        name: [Note(**fields) for fields in notes]
        for name, notes in frame.attrs["table_notes"].items()
    }
    output.print_table_notes(table_notes)
    if as_json:
        output.print_result(frame, as_json)
    output.print_skipped_and_exit(frame.attrs["skipped"])
