"""Tables that are encoded to disk. tests/cluster has the end-to-end tests."""

import numpy as np

from sizeup.io.out_of_core import open_disk_matrix


def test_open_disk_matrix_applies_declared_roles_and_types(tmp_path):
    rows = "".join(f"{row * 7 % 11}.5\t2.1{'0' * (row % 2)}\t{row % 3}\n" for row in range(40))
    (tmp_path / "table.tab").write_text("C#x\tversion\ti#batch\n" + rows)
    with open_disk_matrix(
        tmp_path / "table.tab", False, 0, types={"version": "category"}
    ) as matrix:
        features = matrix.sample.split()[0]
        assert list(features) == ["x", "version"]
        assert features["version"].tolist() == ["2.1", "2.10"] * 20
        np.testing.assert_array_equal(next(matrix.iter_blocks()), matrix.encoded_sample)
