"""The CSV file of `profile_many`, which is recognised by a digest in its knowledge base."""

import csv
import hashlib
import math
from pathlib import Path

import pandas as pd

from sizeup.knowledge.database import open_database
from sizeup.knowledge.reader import KnowledgeBase
from sizeup.utils.errors import InputError
from sizeup.utils.files import check_output_path, format_csv, write_file
from sizeup.utils.formatting import quote


class ProfileOutput:
    """A CSV file, and the knowledge base `store_path` that holds its measures."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.store_path = Path(f"{path}.db")

    def check_writable(self) -> None:
        """Raise `InputError` unless both files are absent or are unchanged earlier outputs."""
        has_store = self.store_path.exists() and self.store_path.stat().st_size > 0
        if has_store and not KnowledgeBase.open(self.store_path).read_attempted_mask().empty:
            raise InputError(
                f"{quote(self.store_path, 200)} holds a benchmark, so it cannot store the measures "
                f"of {quote(self.path, 200)}. Choose another output path."
            )
        if self.path.is_file() and self.path.stat().st_size > 0:
            if has_store and not self._read_digests() and self._matches_stored_measures():
                self._record_digest(self._read_content())
            if not has_store or not self._is_own_output(self.path):
                raise InputError(
                    f"{quote(self.path, 200)} exists, and is not from an earlier run, or was "
                    "edited since. Move it, or choose another output path."
                )
        check_output_path(self.path, self._is_own_output)

    def write_frame(self, frame: pd.DataFrame) -> None:
        """Write `frame`. The digest is committed first, so an interrupted call can be resumed."""
        content = format_csv(frame).encode("utf-8", "backslashreplace")
        self._record_digest(content)
        write_file(self.path, content, is_own_output=self._is_own_output)

    def _read_content(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {quote(self.path, 200)}: {error.strerror}.") from error

    def _is_own_output(self, _path: Path) -> bool:
        return _compute_digest(self._read_content()) in self._read_digests()

    def _read_digests(self) -> set[str]:
        with open_database(self.store_path) as connection:
            if not connection.execute("PRAGMA table_info(outputs)").fetchall():
                return set()
            return {digest for (digest,) in connection.execute("SELECT digest FROM outputs")}

    def _record_digest(self, content: bytes) -> None:
        with open_database(self.store_path) as connection, connection:
            connection.execute("CREATE TABLE IF NOT EXISTS outputs (digest TEXT PRIMARY KEY)")
            query = "INSERT OR IGNORE INTO outputs VALUES (?)"
            connection.execute(query, (_compute_digest(content),))

    def _matches_stored_measures(self) -> bool:
        """Recognise a file of sizeup 0.1.0, which has no digest: every cell is in the store."""
        measures = KnowledgeBase.open(self.store_path).measures()
        try:
            header, *rows = csv.reader(self._read_content().decode().splitlines(keepends=True))
            if header[0] != "dataset" or any(len(row) != len(header) for row in rows):
                return False
            names = [
                row[0] if row[0] in measures.index else row[0].removeprefix("'") for row in rows
            ]
            values = [[float(cell or math.nan) for cell in row[1:]] for row in rows]
            actual = pd.DataFrame(values, index=names, columns=header[1:])
            return actual.equals(measures.loc[names, header[1:]])
        except ValueError, LookupError, csv.Error:
            return False


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
