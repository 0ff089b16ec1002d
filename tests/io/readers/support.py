import io

from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions


def read_source(content, **options):
    """Read text, bytes or a binary stream without type inference."""
    if isinstance(content, str):
        content = content.encode()
    stream = io.BytesIO(content) if isinstance(content, bytes) else content
    return read_file(stream, FileOptions(**options))
