"""Notes: the diagnostics that accompany a table or a result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sizeup.utils.formatting import quote


@dataclass(frozen=True)
class Note:
    """A finding about the input, and how it was handled. `kind` is a stable code for filtering."""

    kind: str
    message: str
    column: str | None = None
    treatment: str = ""
    """How a learner's pipeline handles the finding."""

    def to_dict(self) -> dict[str, str | None]:
        """Return the note as it appears in JSON."""
        return {"kind": self.kind, "message": str(self), "column": self.column}

    def __str__(self) -> str:
        subject = "" if self.column is None else f"Column {quote(self.column)}"
        return " ".join(filter(None, [subject, self.message, self.treatment]))


def remove_pipeline_notes(notes: Iterable[Note], *excluded_kinds: str) -> list[Note]:
    """Adapt notes to an analysis without folds or median imputation, and drop `excluded_kinds`."""
    dropped_kinds = {"repeats", *excluded_kinds}
    return [replace(note, treatment="") for note in notes if note.kind not in dropped_kinds]
