import pytest

import sizeup
from tests.support import make_mixed_table


@pytest.fixture(scope="module", params=["sold", "weight"])
def advice(request):
    return sizeup.recommend(make_mixed_table(120).assign(order_id=range(120)), target=request.param)
