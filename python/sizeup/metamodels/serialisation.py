"""Storage of fitted meta-models in a knowledge base, as NumPy archives.

An archive's keys are the dotted paths of the dataclass fields. Nested dataclasses are recognised by
`field.type` at run time, so their annotations must be the classes themselves.
"""

import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sizeup.knowledge.reader import KnowledgeBase
from sizeup.knowledge.writer import open_writer
from sizeup.metamodels.base import BaseMetaModel
from sizeup.metamodels.clustering import ClusteringMetaModel
from sizeup.metamodels.error_scale import ERROR_EQUIVALENT_SCALES, get_stored_metric
from sizeup.metamodels.supervised import SupervisedMetaModel
from sizeup.metamodels.training_data import MetaTrainingData, list_input_measures
from sizeup.portfolio.registry import get_portfolio
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MODEL_VERSION = 4
"""Increment it when a model's `fit` or field names change, so that stored models are refitted."""


def get_model_class(task: str) -> type[SupervisedMetaModel | ClusteringMetaModel]:
    return ClusteringMetaModel if task == "clustering" else SupervisedMetaModel


def load_meta_model(knowledge: KnowledgeBase, task: str, metric: str = "error") -> BaseMetaModel:
    """Return the stored model, or else fit one. The file is not modified."""
    metric = get_stored_metric(task, metric)
    return read_stored_model(knowledge, task, metric) or _fit_model(knowledge, task, metric)


def read_stored_model(
    knowledge: KnowledgeBase, task: str, metric: str = "error"
) -> BaseMetaModel | None:
    """Return the stored model, or None if there is none with this release's digest."""
    archive = knowledge.read_model_archive(f"{task} {metric}", _compute_digest(task))
    if archive is None:
        return None
    try:
        arrays = np.load(io.BytesIO(archive), allow_pickle=False)
        return _build_from_arrays(get_model_class(task), arrays)
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"The meta-model for {task=}, {metric=} in {quote(knowledge.path, 200)} is damaged."
        ) from error


def store_models(knowledge: KnowledgeBase) -> None:
    """Fit and store a model for each task and metric, so that `recommend` need not fit one."""
    records = []
    for task in knowledge.datasets()["task"].unique():
        excluded_metrics = {"fit_seconds", "silhouette", *ERROR_EQUIVALENT_SCALES[task]}
        for metric in sorted(set(knowledge.metrics(task)) - excluded_metrics):
            archive = _serialise_model(_fit_model(knowledge, task, metric))
            records.append((f"{task} {metric}", _compute_digest(task), archive))
    with open_writer(knowledge.path) as writer:
        writer.replace_models(records)


def _fit_model(knowledge: KnowledgeBase, task: str, metric: str) -> BaseMetaModel:
    return get_model_class(task).fit(MetaTrainingData.build_for_advice(knowledge, task, metric))


def _compute_digest(task: str) -> str:
    versions: list[tuple[str, int | str]] = [
        (measure.name, measure.version) for measure in list_input_measures(task)
    ]
    versions += [(algorithm.name, algorithm.version) for algorithm in get_portfolio(task).values()]
    return blake2b(repr((MODEL_VERSION, versions)).encode(), digest_size=16).hexdigest()


def _serialise_model(model: BaseMetaModel) -> bytes:
    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **dict(_iter_arrays(model)))
    return archive.getvalue()


def _iter_arrays(
    instance: DataclassInstance, prefix: str = ""
) -> Iterator[tuple[str, NDArray[np.generic]]]:
    for field in fields(instance):
        key = prefix + field.name
        value = getattr(instance, field.name)
        if is_dataclass(field.type):
            yield from _iter_arrays(value, f"{key}.")
        else:
            yield key, np.asarray(value)


def _build_from_arrays[T: DataclassInstance](
    dataclass_type: type[T], arrays: Mapping[str, NDArray[np.generic]], prefix: str = ""
) -> T:
    values: dict[str, object] = {}
    for field in fields(dataclass_type):
        key = prefix + field.name
        if isinstance(field.type, type) and is_dataclass(field.type):
            values[field.name] = _build_from_arrays(field.type, arrays, f"{key}.")
        else:
            array = arrays[key]
            values[field.name] = array if array.ndim else array.item()
    return dataclass_type(**values)
