"""The document model: blocks that a view builds once, for the text and HTML renderers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str = ""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph. One with a `lead`, which is a prefix in bold, is highlighted."""

    text: str
    lead: str = ""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    is_warning: bool = False


@dataclass(frozen=True)
class TableBlock:
    """`alignment` has < or > for each column. One extra last column holds wrapped text."""

    rows: Sequence[Sequence[str]]
    alignment: str
    caption: str = ""
    has_header: bool = True


@dataclass(frozen=True)
class Pairs:
    """Name-value pairs, which a renderer may lay out in several columns."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Plot:
    """A figure. Only the HTML renderer shows it."""

    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Details:
    """A section that is initially collapsed. Only the HTML renderer shows it."""

    summary: str
    content: Callable[[], Sequence[Block]]


type Block = Title | Heading | Text | Bullets | TableBlock | Pairs | Code | Plot | Details
