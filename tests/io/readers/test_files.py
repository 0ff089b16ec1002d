import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import sizeup
from sizeup.data import limits
from sizeup.io.readers import files
from tests.io.readers.support import read_source
from tests.support import assert_same_table, make_mixed_table

FRAME = make_mixed_table()
EXPECTED_TABLE = sizeup.read(FRAME, target="sold")
DATA = FRAME.to_csv(index=False).encode()


def compress_zip(data, *names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names or ("shop.csv", "__MACOSX/._shop.csv"):
            archive.writestr(name, data)
    return buffer.getvalue()


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, compress_zip]


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compression_is_detected_from_content(compress, tmp_path):
    (tmp_path / "shop.txt").write_bytes(compress(DATA))
    assert_same_table(sizeup.read(tmp_path / "shop.txt", target="sold"), EXPECTED_TABLE)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_truncated_archive_is_rejected(compress):
    with pytest.raises(sizeup.InputError, match="truncated or damaged"):
        sizeup.read(io.BytesIO(compress(DATA)[:-200]))


@pytest.mark.parametrize("compress", [*COMPRESSORS, bytes])
def test_data_above_byte_limit_is_rejected(compress, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    with pytest.raises(sizeup.InputError, match="larger than the limit"):
        sizeup.read(io.BytesIO(compress(b"1,2\n" * 10**6)))


def test_archive_with_several_tables_error_lists_members():
    with pytest.raises(sizeup.InputError, match=r"'a\.csv', 'b\.csv'"):
        sizeup.read(io.BytesIO(compress_zip(DATA, "a.csv", "b.csv")))


def test_read_accepts_standard_input_and_text_stream(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(DATA))))
    assert_same_table(sizeup.read("-", target="sold"), EXPECTED_TABLE)
    assert_same_table(sizeup.read(io.StringIO(DATA.decode()), target="sold"), EXPECTED_TABLE)


@pytest.mark.parametrize(
    "signature", [b"", b"\x89PNG\r\n\x1a\n", b"%PDF-1.7\n", b"SQLite format 3\0"]
)
def test_binary_file_is_rejected(signature):
    with pytest.raises(sizeup.InputError, match="binary"):
        sizeup.read(io.BytesIO(signature + np.random.default_rng(0).bytes(5000)))


def test_read_rejects_missing_path_and_directory(tmp_path):
    with pytest.raises(sizeup.InputError, match="No such file"):
        sizeup.read(tmp_path / "absent.csv")
    with pytest.raises(sizeup.InputError, match="is a directory"):
        sizeup.read(tmp_path)


def test_read_accepts_parquet_and_reports_truncation_or_missing_pyarrow(tmp_path, monkeypatch):
    path = tmp_path / "shop.parquet"
    FRAME.to_parquet(path)
    assert_same_table(sizeup.read(path, target="sold"), EXPECTED_TABLE)
    with pytest.raises(sizeup.InputError, match="truncated or damaged"):
        sizeup.read(io.BytesIO(path.read_bytes()[:-50]))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(sizeup.InputError, match=r"sizeup\[parquet\]"):
        sizeup.read(path)


@pytest.mark.parametrize("compress", [gzip.compress, bytes])
@pytest.mark.parametrize("header", [b"a,b\n", b"@attribute a real\n@attribute b real\n@data\n"])
@pytest.mark.parametrize(("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_CELLS", "cells")])
def test_table_above_limit_is_rejected_while_streaming(limit, unit, header, compress, monkeypatch):
    monkeypatch.setattr(limits, limit, 1000)
    monkeypatch.setattr(files, "_CHUNK_BYTES", 400)
    with pytest.raises(sizeup.InputError, match=rf"at least 1,\d\d\d {unit}, and the limit is"):
        read_source(compress(header + b"1,2\n" * 100_000))


def test_table_at_limits_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    monkeypatch.setattr(limits, "MAX_CELLS", 200)
    assert read_source(b"a,b\n" + b"1,2\n" * 100).frame.shape == (100, 2)


@pytest.mark.parametrize("prefix", [b"", b"a,b\n" + b"1,2\n" * 300])
def test_line_with_too_many_fields_is_rejected(prefix):
    with pytest.raises(sizeup.InputError, match="columns, and the limit is 100,000"):
        read_source(prefix + b"1," * 200_000)


THREAD_COUNT_SOURCE = """
import sys
import psutil, pyarrow.parquet, sizeup.io.table_reader, threading

threading.Thread.start = None
expected = psutil.Process().num_threads()
for path in sys.argv[1:]:
    sizeup.read(path)
assert psutil.Process().num_threads() == expected
"""


def test_read_starts_no_thread_if_limited_to_one(tmp_path):
    paths = [tmp_path / "table.csv", tmp_path / "table.parquet"]
    # pandas reads files of more than 5 MiB in parallel.
    paths[0].write_bytes(b"a,b\n" + b"0.1234567890123,1.5\n0.2345678901234,2.5\n" * 150_000)
    pd.concat([FRAME] * 10).to_parquet(paths[1])
    command = [sys.executable, "-c", THREAD_COUNT_SOURCE, *paths]
    subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True)
