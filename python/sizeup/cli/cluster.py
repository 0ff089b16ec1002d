"""`sizeup cluster`."""

from typing import Unpack

import click

import sizeup
from sizeup.cli import options, output
from sizeup.utils.errors import InputError


@click.command(short_help="Cluster a table's rows, and describe the clusters.")
@click.argument("file")
@click.option(
    "--k", "-k", type=int, help="The number of clusters.  [default: chosen from the data]"
)
@click.option(
    "--method",
    metavar="NAME",
    help="Such as kmeans, ward, single or hdbscan.  [default: the recommended one]",
)
@click.option("--out", metavar="CSV", help="Write each row's cluster, in the order of FILE.")
@click.option("--disk/--memory", default=None, help="Run k-means without loading FILE, or load it.")
@options.table_options
@options.seed
@options.n_jobs
@options.as_json
@options.report
def cluster(
    file: str,
    k: int | None,
    method: str | None,
    out: str | None,
    disk: bool | None,
    seed: int,
    n_jobs: int | None,
    as_json: bool,
    report_path: str | None,
    **table_options: Unpack[options.TableOptions],
) -> None:
    """Cluster the rows of FILE. Numbers are standardised, and a --target is excluded."""
    from sizeup.utils.files import check_output_path, write_labels

    task = table_options.pop("task")
    if task not in (None, "clustering"):
        raise InputError(f"--task must be 'clustering' for this command; got {task!r}.")
    labels_path = None if out is None else check_output_path(out)
    clusters = sizeup.find_clusters(
        file, k, method=method, disk=disk, seed=seed, n_jobs=n_jobs, **table_options
    )
    if labels_path:
        write_labels(clusters.labels, labels_path)
    output.print_result(clusters, as_json, report_path)
