"""The writer of output files."""

import errno
import os
import stat
from pathlib import Path

import pytest

from sizeup import InputError
from sizeup.utils.files import check_output_path, write_file


def is_own_output(path):
    return path.read_text().startswith("sizeup")


def read_directory(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


@pytest.mark.parametrize("content", ["é\n", "é\n".encode(), ["é", b"\n"]])
def test_write_file_accepts_text_bytes_and_chunks(tmp_path, content):
    write_file(tmp_path / "out", content)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"\xc3\xa9\n"]


@pytest.mark.parametrize("predicate", [None, is_own_output])
def test_write_file_keeps_foreign_file(tmp_path, predicate):
    (tmp_path / "out").write_text("user")
    with pytest.raises(InputError, match="exists"):
        check_output_path(tmp_path / "out", predicate)
    with pytest.raises(InputError, match="exists"):
        write_file(tmp_path / "out", "data", is_own_output=predicate)
    assert read_directory(tmp_path) == {"out": "user"}


@pytest.mark.parametrize("existing", ["", "new", "sizeup old"])
def test_write_file_accepts_empty_identical_or_own_file(tmp_path, existing):
    path = tmp_path / "out"
    path.write_text(existing)
    path.chmod(0o640)
    write_file(path, "new", is_own_output=is_own_output)
    assert read_directory(tmp_path) == {"out": "new"}
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_write_file_gives_new_file_default_permissions(tmp_path):
    (tmp_path / "expected").touch()
    write_file(tmp_path / "actual", "data")
    assert (tmp_path / "actual").stat().st_mode == (tmp_path / "expected").stat().st_mode


@pytest.mark.parametrize(
    ("error", "expected"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_write_file_changes_nothing_on_error(tmp_path, error, expected):
    def generate_chunks():
        yield "partial"
        raise error

    (tmp_path / "old").write_text("sizeup old")
    for name in ("old", "new"):
        with pytest.raises(expected):
            write_file(tmp_path / name, generate_chunks(), is_own_output=is_own_output)
    assert read_directory(tmp_path) == {"old": "sizeup old"}


def test_write_file_keeps_file_created_during_write(tmp_path):
    def generate_chunks():
        (tmp_path / "out").write_text("user")
        yield "data"

    with pytest.raises(InputError, match="exists"):
        write_file(tmp_path / "out", generate_chunks())
    assert read_directory(tmp_path) == {"out": "user"}


def test_write_file_works_without_hard_links(tmp_path, monkeypatch):
    def raise_unsupported(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "hardlink_to", raise_unsupported)
    write_file(tmp_path / "out", "first")
    with pytest.raises(InputError, match="exists"):
        write_file(tmp_path / "out", "second")
    assert read_directory(tmp_path) == {"out": "first"}


def test_write_file_follows_symbolic_link(tmp_path):
    (tmp_path / "link").symlink_to("real")
    write_file(tmp_path / "link", "sizeup old")
    write_file(tmp_path / "link", "new", is_own_output=is_own_output)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_write_file_expands_home_and_accepts_longest_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    name = "n" * os.pathconf(tmp_path, "PC_NAME_MAX")
    assert check_output_path(f"~/{name}") == tmp_path / name
    write_file(f"~/{name}", "data")
    assert read_directory(tmp_path) == {name: "data"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing/out", "directory does not exist"),
        ("new/", "no file name"),
        (".", "not a regular file"),
        ("pipe", "not a regular file"),
        ("loop", "symbolic links"),
        ("a\0b", "null character"),
        ("n" * 300, "too long"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_unusable_path_raises_input_error(tmp_path, name, message):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(InputError, match=message):
        check_output_path(f"{tmp_path}/{name}")
    with pytest.raises(InputError, match=message):
        write_file(f"{tmp_path}/{name}", "data")
