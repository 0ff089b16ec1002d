import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from sizeup.io.readers.chunks import read_chunks
from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions

FRAME = pd.DataFrame({"region": list("nsns"), "year": [3, 1, 4, 1], "x": [0.5, 1.5, 2.5, 3.5]})


@pytest.mark.parametrize(
    "indexed",
    [
        FRAME.set_index("region"),
        FRAME.set_index(["region", "year"]),
        FRAME.set_index("region", append=True),
        FRAME.set_index("region", drop=False),
        FRAME.set_axis([7, 2, 9, 4]),
        FRAME.rename_axis("row"),
    ],
    ids=["named", "multi", "partly_named", "duplicate", "unnamed", "range"],
)
def test_only_named_stored_index_is_read_as_column(indexed, tmp_path):
    path = tmp_path / "table.parquet"
    indexed.to_parquet(path)
    pd.testing.assert_frame_equal(read_file(path, FileOptions()).frame, FRAME)
    pd.testing.assert_frame_equal(next(read_chunks(path, FileOptions())).frame, FRAME)


def test_large_integers_with_missing_values_stay_exact(tmp_path):
    codes = [2**60 + 1, None, 2**60 + 2]
    pyarrow.parquet.write_table(pyarrow.table({"code": codes}), tmp_path / "table.parquet")
    frame = read_file(tmp_path / "table.parquet", FileOptions()).frame
    assert frame["code"].dropna().tolist() == [2**60 + 1, 2**60 + 2]
