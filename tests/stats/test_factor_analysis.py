import numpy as np
import pytest

from sizeup import InputError, stats


def test_principal_components_recover_generated_factors():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(400, 2))
    X = np.repeat(factors, [4, 3], axis=1) + rng.normal(0, 0.3, (400, 7))
    components = stats.principal_components(np.c_[X, np.ones(400)], 0.85)
    assert components.loadings.idxmax(axis=1).str[-1].str.cat() == "1111222"
    np.testing.assert_allclose(components.scores.cov(), np.eye(2), atol=1e-9)
    assert stats.kmo(X)[0] > 0.7
    with pytest.raises(InputError, match="linearly dependent"):
        stats.kmo(np.c_[X, X[:, 0]])
