import io

import pandas as pd

import sizeup
from tests.support import run_command


def test_export_of_merged_knowledge_base_omits_excluded_table(tmp_path):
    merged_path = tmp_path / "merged.db"
    run_command("merge", "shipped", "--exclude", "iris", "--out", merged_path)
    csv_text = run_command("export", merged_path).stdout
    actual = pd.read_csv(io.StringIO(csv_text), index_col=0)
    expected = sizeup.KnowledgeBase.open().scores().drop(["iris", "iris:clustering"])
    pd.testing.assert_frame_equal(actual, expected, check_names=False)
