"""`sizeup compare`."""

from typing import Literal, TypedDict, Unpack

import click

import sizeup
from sizeup.cli import inputs, options, output


class _CompareOptions(TypedDict):
    better: Literal["higher", "lower"] | None
    alpha: float
    procedure: str | None
    missing: Literal["worst", "drop"]
    algorithm: str | None
    dataset: str | None
    score: str | None
    metric: str
    task: options.TaskName | None


@click.command(short_help="Test whether one algorithm is really better.")
@click.argument("file")
@click.option(
    "--better",
    type=click.Choice(["higher", "lower"]),
    help="Required unless FILE is a knowledge base.",
)
@click.option(
    "--independent", is_flag=True, help="The scores are repeated runs, not paired by dataset."
)
@click.option("--alpha", default=0.05, help="The family-wise error rate.  [default: 0.05]")
@click.option(
    "--procedure",
    metavar="NAME",
    help="wilcoxon, nemenyi, mann_whitney, t, bonferroni, tamhane, regwq, snk or duncan.",
)
@click.option(
    "--missing",
    type=click.Choice(["worst", "drop"]),
    default="worst",
    help="A failed run ranks last, or its dataset is dropped.  [default: worst]",
)
@click.option(
    "--algorithm", metavar="COLUMN", help="The column of algorithms.  [default: detected]"
)
@click.option("--dataset", metavar="COLUMN", help="The column of datasets.  [default: detected]")
@click.option("--score", metavar="COLUMN", help="The column of scores.  [default: detected]")
@click.option(
    "--columns",
    multiple=True,
    callback=options.split_commas,
    metavar="NAMES",
    help="The score columns of a wide table, comma-separated.  [default: detected]",
)
@options.metric
@options.task_filter
@click.option(
    "--format", "output_format", type=click.Choice(["text", "markdown", "latex"]), default="text"
)
@click.option(
    "--diagram", metavar="FILE", help="Draw a critical-difference diagram as a PDF, SVG or PNG."
)
@options.as_json
@options.report
def compare(
    file: str,
    independent: bool,
    columns: list[str],
    output_format: Literal["text", "markdown", "latex"],
    diagram: str | None,
    as_json: bool,
    report_path: str | None,
    **compare_options: Unpack[_CompareOptions],
) -> None:
    """Compare the algorithms in FILE.

    FILE has a row for each dataset and a column for each algorithm, or a row for each score. It
    may also be a knowledge base, or "shipped" for the bundled one.
    """
    from sizeup.knowledge.database import is_database
    from sizeup.rendering.figure_file import check_figure_path

    if diagram is not None:
        check_figure_path(diagram)
    is_knowledge_base = file == inputs.SHIPPED or is_database(file)
    source = inputs.open_knowledge_base(file) if is_knowledge_base else file
    comparison = sizeup.compare(
        source, paired=not independent, columns=columns or None, **compare_options
    )
    if diagram is not None:
        comparison.diagram(diagram)
    if as_json or output_format == "text":
        output.print_result(comparison, as_json, report_path)
        return
    output.print_notes(comparison.notes)
    click.echo(comparison.to_markdown() if output_format == "markdown" else comparison.to_latex())
    if report_path:
        sizeup.write_report(comparison, report_path)
