"""The interface through which a result is shown as text, HTML or JSON."""

from collections.abc import Iterable, Mapping

from sizeup.rendering.document import Block, Bullets, Heading
from sizeup.rendering.html import render_fragment
from sizeup.rendering.terminal import render_text


class Renderable:
    """A result with a view. A subclass implements both methods through its package's `view`."""

    def to_document(self) -> Iterable[Block]:
        """Return the blocks that the text and HTML renderers show."""
        raise NotImplementedError

    def to_dict(self) -> Mapping[str, object]:
        """Return the content of the JSON output."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return render_fragment([*self.to_document(), *build_note_blocks(self)])


class TextRenderable(Renderable):
    """A result whose `repr` is the text that its command prints."""

    def __repr__(self) -> str:
        return render_text(self.to_document())


def build_note_blocks(result: object) -> list[Block]:
    """Return the last section of a page: the `notes` and `skipped` tables, if `result` has any."""
    notes = [str(note) for note in getattr(result, "notes", ())]
    skipped_tables = getattr(result, "skipped", {})
    notes += [f"Skipped {name!r}: {reason}" for name, reason in skipped_tables.items()]
    return [Heading("Notes"), Bullets(notes)] if notes else []
