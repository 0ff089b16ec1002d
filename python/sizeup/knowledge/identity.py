"""Identifying a table by its content: different tables of one name are versions of that name."""

import sqlite3
from dataclasses import asdict, astuple, fields, replace

from sizeup.data.notes import Note
from sizeup.knowledge.records import CLUSTERING_SUFFIX, DatasetRecord
from sizeup.utils.formatting import quote

_TAG_LENGTH = 8
_DATASET_COLUMNS = ", ".join(field.name for field in fields(DatasetRecord))


def add_content_tag(name: str, fingerprint: str) -> str:
    """Return `name` followed by the first characters of `fingerprint`."""
    return f"{name}_{fingerprint[:_TAG_LENGTH]}"


def describe_rename(requested_name: str, stored_name: str) -> Note:
    """Return the note for a table that is stored under a tagged name."""
    message = (
        f"{quote(requested_name)} is stored as {stored_name!r}: a table with other values or "
        "another target had that name first, and keeps its results."
    )
    return Note("renamed", message)


def get_base_name(dataset: DatasetRecord) -> str:
    """Return the name that was requested for a stored table.

    A tagged name that is also the family was given to a table without a name, and is kept.
    """
    name = dataset.name.removesuffix(_get_task_suffix(dataset))
    if name == dataset.family:
        return name
    return name.removesuffix(add_content_tag("", dataset.fingerprint))


def store_dataset(connection: sqlite3.Connection, dataset: DatasetRecord, base_name: str) -> str:
    """Find or insert a table, and return its stored name. No other table's results change.

    Empty descriptive fields keep their stored values. The versions of `base_name` may share rows,
    so they share a family unless each declares its own.
    """
    versions = _find_versions(connection, dataset, base_name)
    stored = next((row for row in versions if row.fingerprint == dataset.fingerprint), None)
    if stored is None:
        record = replace(
            dataset,
            name=_choose_name(connection, dataset, base_name),
            family=_choose_family(connection, dataset, base_name, versions),
        )
        placeholders = ", ".join("?" for _ in fields(record))
        query = f"INSERT INTO datasets ({_DATASET_COLUMNS}) VALUES ({placeholders})"
        connection.execute(query, astuple(record))
    else:
        record = replace(
            stored,
            family=dataset.family or stored.family,
            collection=dataset.collection or stored.collection,
            source=dataset.source or stored.source,
            credit=dataset.credit or stored.credit,
        )
        if record == stored:
            return stored.name
        query = """UPDATE datasets SET family = :family, collection = :collection,
                   source = :source, credit = :credit WHERE name = :name"""
        connection.execute(query, asdict(record))
    previous_family = record.family if stored is None else stored.family
    inherited_families = {base_name, previous_family} - {record.family}
    connection.executemany(
        "UPDATE datasets SET family = ? WHERE name = ?",
        [(record.family, row.name) for row in versions if row.family in inherited_families],
    )
    return record.name


def _get_task_suffix(dataset: DatasetRecord) -> str:
    return CLUSTERING_SUFFIX if dataset.task == "clustering" else ""


def _find_versions(
    connection: sqlite3.Connection, dataset: DatasetRecord, base_name: str
) -> list[DatasetRecord]:
    """Return the stored versions of `base_name`: the one of `dataset`'s name, then the oldest."""
    # The range lets SQLite use the index of names; "`" follows "_".
    query = f"""SELECT {_DATASET_COLUMNS} FROM datasets
                WHERE name IN (:name, :base || :suffix) OR (
                    name > :base || '_' AND name < :base || '`'
                    AND name IN (:base || '_' || substr(fingerprint, 1, {_TAG_LENGTH}) || :suffix,
                                 :base || '_' || fingerprint || :suffix)
                    AND (fingerprint = :fingerprint OR name != family || :suffix))
                ORDER BY name != :name, id"""
    parameters = {
        "name": dataset.name,
        "base": base_name,
        "suffix": _get_task_suffix(dataset),
        "fingerprint": dataset.fingerprint,
    }
    return [DatasetRecord(*row) for row in connection.execute(query, parameters)]


def _choose_name(connection: sqlite3.Connection, dataset: DatasetRecord, base_name: str) -> str:
    suffix = _get_task_suffix(dataset)
    for name in (dataset.name, add_content_tag(base_name, dataset.fingerprint) + suffix):
        if not connection.execute("SELECT 1 FROM datasets WHERE name = ?", (name,)).fetchone():
            return name
    return f"{base_name}_{dataset.fingerprint}{suffix}"


def _choose_family(
    connection: sqlite3.Connection,
    dataset: DatasetRecord,
    base_name: str,
    versions: list[DatasetRecord],
) -> str:
    if versions and dataset.family in ("", base_name):
        return versions[0].family
    if dataset.family:
        return dataset.family
    query = "SELECT family FROM datasets WHERE fingerprint = ? ORDER BY id LIMIT 1"
    duplicate = connection.execute(query, (dataset.fingerprint,)).fetchone()
    return str(duplicate[0]) if duplicate else base_name
