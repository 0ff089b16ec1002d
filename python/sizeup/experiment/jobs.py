"""The measuring jobs of a run over a collection. They return records, and access no database."""

from collections.abc import Sequence

from sizeup.data.sample import Sample
from sizeup.knowledge.records import MeasureRecord
from sizeup.measures import column_summaries
from sizeup.measures.engine.registry import CATALOGUE, Measure
from sizeup.measures.profile import measure_sample


def compute_measure_records(
    measures: Sequence[str | Measure],
    sample: Sample,
    max_rows: int | None,
    seed: int,
    distance: str,
) -> list[MeasureRecord]:
    """Compute measures on one thread. Built-in ones are passed by name, which pickles faster."""
    resolved_measures = [
        CATALOGUE[measure] if isinstance(measure, str) else measure for measure in measures
    ]
    measurements = measure_sample(sample, resolved_measures, max_rows, seed, 1, distance)
    records = []
    for measure, value in zip(resolved_measures, measurements.values.tolist(), strict=True):
        undefined_reason = measurements.undefined.get(measure.name)
        stored_value = None if undefined_reason else value
        records.append(MeasureRecord(measure.name, measure.version, stored_value, undefined_reason))
    return records


def compute_column_summary_records(sample: Sample) -> list[MeasureRecord]:
    return [
        MeasureRecord(name, column_summaries.VERSION, value, undefined=None, position=position)
        for position, name, value in column_summaries.compute_column_summaries(sample)
    ]
