"""The interior-point solver of linear support vector machines."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC, SVR

from sizeup.learners.linear_svm import fit_linear_svc, fit_linear_svr
from tests.learners.support import SEEDS, make_linear_data


@settings(max_examples=10)
@given(SEEDS, st.sampled_from([(60, 4), (12, 30)]))
def test_linear_svm_weights_match_libsvm(seed, shape):
    X, y = make_linear_data(seed, *shape)
    signs = np.where(np.roll(y, 1) + y > np.median(y) * 2, 1.0, -1.0)
    y = y / y.std()
    expected = SVC(kernel="linear", tol=1e-8).fit(X, signs).coef_[0]
    np.testing.assert_allclose(fit_linear_svc(X, signs)[:-1], expected, atol=1e-4)
    expected = SVR(kernel="linear", epsilon=0.01, tol=1e-8).fit(X, y).coef_[0]
    np.testing.assert_allclose(fit_linear_svr(X, y, 0.01)[:-1], expected, atol=1e-4)
