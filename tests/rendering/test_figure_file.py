"""Figures replace only sizeup's own unedited figures."""

import gzip
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

from sizeup import InputError
from sizeup.rendering import plots
from tests.support import CASES, run_command

RASTER_FORMATS = ["png", "jpg", "tiff", "webp", "gif", "avif"]


def save_figure(path, colour="red"):
    plots.draw_and_save(lambda: Figure((0.2, 0.2), facecolor=colour), path)


@pytest.mark.parametrize("suffix", ["PDF", "svg", "svgz", "eps", "ps", *RASTER_FORMATS])
def test_figure_replaces_only_own_figure(tmp_path, suffix):
    path = tmp_path / f"figure.{suffix}"
    save_figure(path)
    first_content = path.read_bytes()
    save_figure(path, "blue")
    assert path.read_bytes() != first_content
    if suffix in RASTER_FORMATS:
        with Image.open(path) as image:  # Checks the CRC of a PNG's text chunk.
            assert image.convert("RGB").getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=5)
    if suffix == "svgz":
        assert ElementTree.fromstring(gzip.decompress(path.read_bytes())).tag.endswith("svg")

    Figure((0.2, 0.2)).savefig(path)
    for content in (path.read_bytes(), first_content + b"An edit"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="exists"):
            save_figure(path)
        assert path.read_bytes() == content


def test_unknown_suffix_raises_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="'docx' is not supported"):
        save_figure(tmp_path / "figure.docx")
    assert list(tmp_path.iterdir()) == []


def test_diagram_without_suffix_is_png_and_keeps_foreign_file(tmp_path):
    arguments = ["compare", CASES / "scores_plain.csv", "--better", "higher", "--diagram"]
    assert run_command(*arguments, tmp_path / "new").exit_code == 0
    assert (tmp_path / "new.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "photo.png").write_text("user content")
    assert run_command(*arguments, tmp_path / "photo").exit_code == 2
    assert (tmp_path / "photo.png").read_text() == "user content"
