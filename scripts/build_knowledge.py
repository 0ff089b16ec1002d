"""Update the shipped knowledge base: python -m scripts.build_knowledge DATA_DIRECTORY

DATA_DIRECTORY holds the tables that docs/knowledge-base.md credits, with their manifest. Only
results that are missing or outdated are computed; delete the file first to compute all of them.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import sizeup
from scripts.cluster_shapes import write_cluster_shapes
from scripts.generated import write_generated
from scripts.textbook import write_textbook_tables
from sizeup.cli.progress import format_progress
from sizeup.datasets.collection import ARTIFICIAL_COLLECTIONS
from sizeup.datasets.manifest import read_manifest
from sizeup.execution.executor import Progress
from sizeup.measures.landmarking.folds import MAX_ALL_FOLDS_ROWS, MAX_LANDMARK_ROWS
from sizeup.metamodels.serialisation import store_models

SHIPPED_PATH = Path(__file__).parents[1] / "python/sizeup/knowledge/knowledge.db"


def print_progress(progress: Progress) -> None:
    print(f"\r{format_progress(progress)[:99]:99}", end="", file=sys.stderr)


def read_manifest_frame(data_directory: Path) -> pd.DataFrame:
    """Read the manifest, with the absolute path of each table."""
    entries = read_manifest((data_directory / "manifest.csv").absolute())
    manifest = pd.DataFrame([fields | {"path": path} for fields, path in entries])
    return manifest.astype({"rows": int})


def add_larger_samples(data_directory: Path, temporary_directory: Path) -> None:
    """Benchmark the large real tables at the two sample sizes that `recommend` measures."""
    manifest = read_manifest_frame(data_directory)
    real_tables = manifest[~manifest["collection"].isin(ARTIFICIAL_COLLECTIONS)]
    # Above half of the larger size the landmarks use one fold, and so do the algorithms.
    for row_threshold, max_rows, test_folds in (
        (MAX_LANDMARK_ROWS // 2, MAX_LANDMARK_ROWS, 1),
        (MAX_ALL_FOLDS_ROWS, MAX_ALL_FOLDS_ROWS, None),
    ):
        large_tables = real_tables[real_tables["rows"] > row_threshold]
        large_tables.to_csv(temporary_directory / "manifest.csv", index=False)
        sizeup.benchmark(
            temporary_directory,
            SHIPPED_PATH,
            max_rows=max_rows,
            test_folds=test_folds,
            progress=print_progress,
        )


def add_clustering_tables(data_directory: Path, temporary_directory: Path) -> None:
    """Benchmark clusterers on generated shapes, public clustering sets and labelled tables."""
    write_cluster_shapes(temporary_directory)
    sizeup.benchmark(temporary_directory, SHIPPED_PATH, task="clustering", progress=print_progress)

    sources = pd.read_csv(data_directory / "other-sources.csv")
    public_sets = sources[sources["path"].str.startswith("clustering/")]
    names = public_sets["path"].str.extract(r"/(\w+)")[0]
    # Sets that were published together are one family.
    families = names.replace({"s_set2": "s_set1", "r15": "d31"})
    paths = [(data_directory / path).absolute() for path in public_sets["path"]]
    public_sets = public_sets.assign(
        name=names, family=families, collection="clustering", path=paths
    )
    labelled_tables = read_manifest_frame(data_directory).query("task == 'classification'")
    manifest = pd.concat([public_sets, labelled_tables])
    manifest.to_csv(temporary_directory / "manifest.csv", index=False)
    sizeup.benchmark(temporary_directory, SHIPPED_PATH, task="clustering", progress=print_progress)


def main(data_directory: Path) -> None:
    for write_tables in (write_generated, write_textbook_tables):
        with TemporaryDirectory() as temporary_directory:
            write_tables(Path(temporary_directory))
            sizeup.benchmark(temporary_directory, SHIPPED_PATH, progress=print_progress)
    for add_results in (add_clustering_tables, add_larger_samples):
        with TemporaryDirectory() as temporary_directory:
            add_results(data_directory, Path(temporary_directory))
    # This run comes last, so that its samples are the ones that represent their tables.
    knowledge = sizeup.benchmark(data_directory, SHIPPED_PATH, progress=print_progress)
    store_models(knowledge)
    print(f"\n{len(knowledge.datasets())} tables, {len(knowledge.failures())} failed runs")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
