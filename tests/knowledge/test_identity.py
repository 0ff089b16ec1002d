"""Different tables of one name. Expected scores come from benchmarking each table separate."""

import pytest

import sizeup
from tests.experiment.support import make_frame, run_benchmark

pytestmark = [
    pytest.mark.usefixtures("in_process_jobs"),
    pytest.mark.filterwarnings("ignore::sizeup.utils.errors.CollectionWarning"),
]


def get_tagged_name(frame, target="y"):
    return f"train_{sizeup.read(frame, target=target).to_sample().compute_fingerprint()[:8]}"


def edit_one_cell(frame):
    frame.loc[0, "a"] += 1
    return frame


@pytest.mark.parametrize(
    ("frame", "target"),
    [(make_frame(1), "y"), (edit_one_cell(make_frame()), "y"), (make_frame(), "b")],
    ids=["other_table", "edited_cell", "other_target"],
)
def test_other_content_is_added_and_each_version_resumes(knowledge_path, tmp_path, frame, target):
    first_scores = run_benchmark({"train": make_frame()}, knowledge_path)[0].fold_scores()
    separate, _ = run_benchmark({"train": frame}, tmp_path / "separate.db", target=target)
    name = get_tagged_name(frame, target)

    with pytest.warns(UserWarning, match=f"'train' is stored as '{name}'"):
        knowledge, _ = run_benchmark({"train": frame}, knowledge_path, target=target)

    assert knowledge.fold_scores().query("dataset == 'train'").equals(first_scores)
    assert knowledge.scores().loc[name, "ridge"] == separate.scores().loc["train", "ridge"]
    assert knowledge.datasets()["family"].to_dict() == {"train": "train", name: "train"}
    assert run_benchmark({"train": make_frame()}, knowledge_path)[1] == 0
    assert run_benchmark({"train": frame}, knowledge_path, target=target)[1] == 0


def test_exclusion_frees_name_and_keeps_tagged_name(knowledge_path, tmp_path):
    for seed in range(2):
        run_benchmark({"train": make_frame(seed)}, knowledge_path)
    path = sizeup.merge(knowledge_path, tmp_path / "fewer.db", exclude="train").path

    assert run_benchmark({"train": make_frame(1)}, path)[1] == 0
    knowledge, _ = run_benchmark({"train": make_frame(2)}, path)

    assert knowledge.datasets().index.tolist() == ["train", get_tagged_name(make_frame(1))]


def test_merge_matches_versions_stored_in_opposite_orders(tmp_path):
    for algorithm, seeds in {"ridge": (0, 1), "pls": (1, 0)}.items():
        for seed in seeds:
            run_benchmark({"train": make_frame(seed)}, tmp_path / algorithm, algorithms=algorithm)

    merged = sizeup.merge([tmp_path / "ridge", tmp_path / "pls"], tmp_path / "merged.db")

    name = get_tagged_name(make_frame(1))
    assert merged.datasets()["family"].to_dict() == {"train": "train", name: "train"}
    expected = sizeup.KnowledgeBase.open(tmp_path / "pls").scores().loc["train", "pls"]
    assert merged.scores().loc[name, "pls"] == expected


def test_versions_share_declared_family(knowledge_path, tmp_path):
    def add_version(seed, family):
        make_frame(seed).to_csv(tmp_path / "train.csv", index=False)
        (tmp_path / "manifest.csv").write_text(f"name,family\ntrain,{family}\n")
        knowledge, _ = run_benchmark(tmp_path / "manifest.csv", knowledge_path, algorithms=[])
        return knowledge.datasets()["family"].tolist()

    assert add_version(0, "") == ["train"]
    assert add_version(1, "wine") == ["wine"] * 2
    assert add_version(2, "") == ["wine"] * 3
    assert add_version(1, "") == ["wine"] * 3
    assert add_version(0, "grape") == ["grape"] * 3


def test_copy_under_other_name_shares_family(knowledge_path):
    tables = {"first": make_frame(), "second": make_frame(), "third": make_frame(1)}
    knowledge, _ = run_benchmark(tables, knowledge_path, algorithms=[])
    assert knowledge.datasets()["family"].tolist() == ["first", "first", "third"]


def test_unnamed_tables_are_separate_families(knowledge_path, tmp_path):
    run_benchmark([make_frame(0), make_frame(1)], knowledge_path, algorithms=[])
    run_benchmark({"table": make_frame(2)}, knowledge_path, algorithms=[])
    assert sizeup.merge(knowledge_path, tmp_path / "copy.db").datasets()["family"].nunique() == 3


def test_profile_many_keeps_measures_of_both_versions(tmp_path):
    path = tmp_path / "features.csv"
    shorter = make_frame().head(20)
    for frame in (make_frame(), shorter):
        sizeup.profile_many({"train": frame}, path, measures="general.n_rows", n_jobs=1)
    stored = sizeup.KnowledgeBase.open(f"{path}.db").measures()["general.n_rows"]
    assert stored.to_dict() == {"train": 30, get_tagged_name(shorter): 20}
