import pytest

from tests.support import make_mixed_table


@pytest.fixture
def table_path(tmp_path):
    """A CSV file of 60 rows, with an identifier column."""
    path = tmp_path / "shop.csv"
    make_mixed_table().assign(order_id=range(60)).to_csv(path, index=False)
    return path
