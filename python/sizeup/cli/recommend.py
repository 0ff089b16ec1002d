"""`sizeup recommend`."""

from typing import Unpack

import click

import sizeup
from sizeup.cli import inputs, options, output


@click.command(short_help="Rank algorithms for a table.")
@click.argument("file")
@options.table_options
@options.smiles
@click.option("--verify", default=0, metavar="N", help="Cross-validate the N most promising.")
@click.option("--budget", type=float, metavar="SECONDS", help="Keep verifying for this long.")
@options.metric
@click.option("--knowledge", metavar="FILE", help="Your own knowledge base, from benchmark.")
@options.algorithms
@options.seed
@options.n_jobs
@options.as_json
@options.report
def recommend(
    file: str,
    smiles: str | None,
    verify: int,
    budget: float | None,
    metric: str,
    knowledge: str | None,
    algorithms: list[str],
    seed: int,
    n_jobs: int | None,
    as_json: bool,
    report_path: str | None,
    **table_options: Unpack[options.TableOptions],
) -> None:
    """Rank algorithms for the table in FILE by their expected error.

    FILE is CSV, TSV, ARFF, KEEL, a workbook or Parquet, compressed or not; - is standard input.
    """
    knowledge_base = inputs.open_knowledge_base(knowledge or inputs.SHIPPED)
    source, remaining_options = inputs.resolve_table_source(file, smiles, table_options)
    advice = sizeup.recommend(
        source,
        metric=metric,
        verify=verify,
        budget=budget,
        knowledge=knowledge_base,
        algorithms=algorithms,
        seed=seed,
        n_jobs=n_jobs,
        **remaining_options,
    )
    output.print_result(advice, as_json, report_path)
