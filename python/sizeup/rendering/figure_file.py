"""Figures as files, with a checksum in their metadata that identifies sizeup's own.

A creator field is insufficient: it survives editing, and pdfTeX copies it into a document that
includes the figure.
"""

import gzip
import hashlib
import io
import os
import re
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sizeup.utils.argument_types import PathLike
from sizeup.utils.errors import InputError
from sizeup.utils.files import check_output_path, write_file
from sizeup.utils.formatting import quote

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PREFIX = "sizeup checksum "
_DIGEST_LENGTH = 32
_PLACEHOLDER = _PREFIX + "0" * _DIGEST_LENGTH
_CHECKSUM = re.compile(f"{_PREFIX}([0-9a-f]{{{_DIGEST_LENGTH}}})".encode())
_PNG_CRC_LENGTH = 4
_EXIF_SOFTWARE_TAG = 305


def check_figure_path(path: PathLike) -> Path:
    """Validate a figure's path before it is drawn, and return it with the default suffix."""
    return check_output_path(_resolve_format(path)[0], _is_own_figure)


def write_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure in the format of the suffix. Only an unedited earlier one is replaced."""
    full_path, file_format = _resolve_format(path)
    uncompressed_format = "svg" if file_format == "svgz" else file_format
    options = _build_metadata_options(uncompressed_format)
    buffer = io.BytesIO()
    try:
        figure.savefig(buffer, format=uncompressed_format, dpi=200, **options)
    except (OSError, ValueError, RuntimeError) as error:  # The last is PGF without LaTeX.
        raise InputError(f"Cannot write {quote(full_path, 200)}: {error}.") from error
    content = _insert_checksum(buffer.getvalue(), file_format)
    if file_format == "svgz":
        content = gzip.compress(content)
    write_file(full_path, content, is_own_output=_is_own_figure)


def _resolve_format(path: PathLike) -> tuple[str, str]:
    """Return the path and the format. As in Matplotlib, a missing suffix is the default's."""
    from matplotlib import rcParams
    from matplotlib.backend_bases import FigureCanvasBase

    full_path = os.fspath(path)
    file_format = os.path.splitext(full_path)[1][1:].lower()
    if not file_format:
        file_format = rcParams["savefig.format"]
        if os.path.basename(full_path).strip("."):
            full_path = f"{full_path.rstrip('.')}.{file_format}"
    valid_formats = sorted(FigureCanvasBase.get_supported_filetypes())
    if file_format not in valid_formats:
        raise InputError(
            f"Cannot write {quote(full_path, 200)}: the format {quote(file_format)} is not "
            f"supported. The suffix must be one of {', '.join(valid_formats)}."
        )
    return full_path, file_format


def _build_metadata_options(file_format: str) -> dict[str, Any]:
    """Return the arguments of `savefig` that store the placeholder, and no date."""
    from PIL import Image

    match file_format:
        case "pdf":
            return {"metadata": {"Creator": _PLACEHOLDER, "CreationDate": None}}
        case "svg":
            return {"metadata": {"Creator": _PLACEHOLDER, "Date": None}}
        case "eps" | "ps":
            return {"metadata": {"Creator": _PLACEHOLDER}}
        case "png":
            return {"metadata": {"Software": _PLACEHOLDER}}
        case "gif":
            return {"pil_kwargs": {"comment": _PLACEHOLDER}}
        case "jpg" | "jpeg" | "tif" | "tiff" | "webp" | "avif":
            exif = Image.Exif()
            exif[_EXIF_SOFTWARE_TAG] = _PLACEHOLDER
            return {"pil_kwargs": {"exif": exif}}
    return {}  # PGF and raw pixels have no metadata.


def _compute_digest(content: bytes, checksum: re.Match[bytes]) -> bytes:
    """Hash everything but the digest itself and the CRC that follows it in a PNG."""
    digest = hashlib.sha256(content[: checksum.start(1)])
    digest.update(content[checksum.end(1) + _PNG_CRC_LENGTH :])
    return digest.hexdigest()[:_DIGEST_LENGTH].encode()


def _insert_checksum(content: bytes, file_format: str) -> bytes:
    placeholder = _CHECKSUM.search(content)
    if placeholder is None:
        return content
    head = content[: placeholder.start(1)] + _compute_digest(content, placeholder)
    if file_format == "png":
        chunk = head[head.rindex(b"tEXt") :]
        head += zlib.crc32(chunk).to_bytes(_PNG_CRC_LENGTH)
    return head + content[len(head) :]


def _is_own_figure(path: Path) -> bool:
    content = path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.decompress(content)
        except gzip.BadGzipFile, EOFError, zlib.error:
            return False
    checksum = _CHECKSUM.search(content)
    return checksum is not None and checksum[1] == _compute_digest(content, checksum)
