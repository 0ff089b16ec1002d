import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from sizeup.cluster import KModes, KPrototypes


def make_latent_classes():
    """Make 8 categorical columns that equal the row's class, with 15% of the cells random."""
    rng = np.random.default_rng(0)
    shape = (600, 8)
    labels = rng.integers(3, size=shape[0])
    is_noise = rng.random(shape) < 0.15
    codes = np.where(is_noise, rng.integers(4, size=shape), labels[:, None])
    return pd.DataFrame(np.array(["a", "b", "c", None])[codes]).add_prefix("x"), labels


def test_kmodes_converges_to_modes_with_mismatch_count_as_cost():
    frame, labels = make_latent_classes()
    model = KModes(random_state=0).fit(frame)
    assert adjusted_rand_score(labels, model.labels_) > 0.98
    assert sorted(map("".join, model.cluster_centers_)) == ["a" * 8, "b" * 8, "c" * 8]
    mismatch_counts = (frame.to_numpy()[:, None] != model.cluster_centers_).sum(axis=2)
    assert model.cost_ == mismatch_counts.min(axis=1).sum()
    np.testing.assert_array_equal(model.predict(frame), mismatch_counts.argmin(axis=1))
    assert model.predict(frame.head().assign(x0="new")).tolist() == model.labels_[:5].tolist()
    threaded_model = KModes(random_state=0, n_jobs=3).fit(frame.to_numpy().tolist())
    np.testing.assert_array_equal(threaded_model.labels_, model.labels_)


def test_kprototypes_weights_mismatches_by_gamma():
    frame, labels = make_latent_classes()
    sizes = np.random.default_rng(1).normal(np.where(labels == 1, 100, 0), 10)
    frame = frame[["x0", "x1"]].assign(size=sizes)
    model = KPrototypes(3, gamma=900, standardise=False, random_state=0).fit(frame)
    modes = model.cluster_centers_[:, :2]
    means = model.cluster_centers_[:, 2].astype(float)
    mismatch_counts = (frame.to_numpy()[:, None, :2] != modes).sum(axis=2)
    costs = 900 * mismatch_counts + (sizes[:, None] - means) ** 2
    assert model.cost_ == pytest.approx(costs.min(axis=1).sum())
    np.testing.assert_allclose(means, frame["size"].groupby(model.labels_).mean())
    assert adjusted_rand_score(labels, model.labels_) > 0.75


def test_kprototypes_accepts_mask_of_categorical_columns():
    X = np.random.default_rng(0).integers(3, size=(30, 3))
    model = KPrototypes(2, categorical=[False, False, True]).fit(X)
    assert model.is_categorical_.tolist() == [False, False, True]
