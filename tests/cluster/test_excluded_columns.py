import pandas as pd
import pytest
from sklearn import datasets

import sizeup


@pytest.mark.parametrize("disk", [False, True])
def test_find_clusters_excludes_target_and_dropped_column(tmp_path, disk):
    X, y = datasets.make_blobs(200, 3, random_state=0)
    path = tmp_path / "blobs.csv"
    pd.DataFrame(X, columns=["first", "second", "third"]).assign(kind=y).to_csv(path, index=False)
    result = sizeup.find_clusters(path, 3, method="kmeans", disk=disk, target="kind", drop="third")
    assert result.centres.columns.tolist() == ["first", "second"]
