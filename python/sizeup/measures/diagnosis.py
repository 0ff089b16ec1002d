"""The result of the command `sizeup profile`."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from sizeup.data.notes import Note
from sizeup.measures.profile import Profile
from sizeup.rendering.document import Block, Heading, TableBlock
from sizeup.rendering.formatting import format_number
from sizeup.rendering.renderable import Renderable


@dataclass(frozen=True, eq=False)
class Diagnosis(Renderable):
    """A profile, and optionally the hardest rows of the result of `sizeup.row_hardness`."""

    profile: Profile
    hardest: pd.DataFrame | None
    options: dict[str, object] = field(default_factory=dict)
    """The command's options that determine the values."""

    @property
    def notes(self) -> list[Note]:
        return self.profile.notes

    def to_document(self) -> Iterator[Block]:
        """Return the profile's blocks, and then the hardest rows."""
        yield from self.profile.to_document()
        if self.hardest is not None:
            cells = self.hardest.reset_index(names="row").map(_format_cell)
            rows = [cells.columns.tolist(), *cells.to_numpy().tolist()]
            yield Heading("The hardest rows, counting the first row of data as 0")
            yield TableBlock(rows, ">" * cells.shape[1])

    def to_dict(self) -> dict[str, object]:
        """Return the profile's JSON content, with the options and the hardest rows."""
        content = {"options": self.options, **self.profile.to_dict()}
        if self.hardest is not None:
            content["hardest"] = self.hardest.reset_index(names="row").to_dict("records")
        return content


def _format_cell(cell: object) -> str:
    return format_number(cell) if isinstance(cell, float) else str(cell)
