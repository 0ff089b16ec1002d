"""`row_hardness`."""

import numpy as np
import pandas as pd
from sklearn import datasets

import sizeup


def test_row_hardness_ranks_mislabelled_row_hardest():
    X, y = datasets.make_blobs(200, centers=[[0, 0], [9, 9]], random_state=0)
    frame = pd.DataFrame(X, index=[f"r{number}" for number in range(200)])
    frame["y"] = np.where(y, "a", "b")
    frame.loc["r17", "y"] = "b" if y[17] else "a"
    frame.loc["r3", "y"] = None
    hardness = sizeup.row_hardness(frame, target="y")
    assert hardness.index.equals(frame.index.drop("r3"))
    assert hardness["enemy_ratio"].idxmax() == "r17"
    enemy_labels = frame["y"][hardness["nearest_enemy"]].to_numpy()
    assert (enemy_labels != frame["y"].dropna()).all()
    values = sizeup.profile(frame, target="y").values
    assert hardness["on_boundary"].mean() == values["complexity.n1"]
    assert hardness["misclassified"].mean() == values["complexity.n3"]
