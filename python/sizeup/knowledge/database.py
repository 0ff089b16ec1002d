"""Opening the SQLite file of a knowledge base."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"szup")
_SQLITE_HEADER = b"SQLite format 3\0"


def is_database(name: str) -> bool:
    """Return whether `name` is a file that starts with the SQLite header."""
    path = Path(name).expanduser()
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    return False


@contextmanager
def open_database(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection to a knowledge base. Any other file raises `InputError`, unmodified."""
    quoted_path = quote(path, 200)
    if not create and not path.is_file():
        raise InputError(f"There is no knowledge base {quoted_path}.")
    # Not read-only: after a crash, even a reader has to roll the journal back.
    mode = "rwc" if create else "rw"
    uri = f"{path.resolve().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=60)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.execute("PRAGMA foreign_keys = ON")
            if create and _read_pragma(connection, "page_count") == 0:
                _create_schema(connection)
            _check_format(connection, quoted_path)
            yield connection
    except sqlite3.DatabaseError as error:
        raise InputError(f"Cannot use {quoted_path} as a knowledge base: {error}.") from error


def _create_schema(connection: sqlite3.Connection) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    connection.executescript(
        f"BEGIN; {schema} PRAGMA application_id = {_APPLICATION_ID}; "
        f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
    )


def _check_format(connection: sqlite3.Connection, quoted_path: str) -> None:
    if _read_pragma(connection, "application_id") != _APPLICATION_ID:
        raise InputError(f"{quoted_path} is not a sizeup knowledge base.")
    version = _read_pragma(connection, "user_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{quoted_path} has format {version}, and this sizeup reads up to {FORMAT_VERSION}. "
            "Upgrade sizeup."
        )


def _read_pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
