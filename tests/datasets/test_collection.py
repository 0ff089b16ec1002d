import pytest

import sizeup
from sizeup.datasets.collection import list_tables
from tests.support import make_mixed_table


@pytest.fixture
def root(tmp_path):
    for name in ("a.csv", "x/b.csv", "y/b.csv", ".hidden/c.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        make_mixed_table().to_csv(tmp_path / name, index=False)
    return tmp_path


def list_names(tables):
    return [entry.name for entry in list_tables(tables)]


def test_list_tables_names_directories_patterns_and_files(root):
    assert list_names(root) == ["a", "x/b.csv", "y/b.csv"]
    assert (
        list_names(f"{root}/*/b.csv")
        == list_names(sorted(root.glob("*/b.csv")))
        == ["x/b.csv", "y/b.csv"]
    )
    assert list_names(root / "a.csv") == ["a"]
    with pytest.raises(sizeup.InputError, match="no directory or file"):
        list_names(root / "*.arff")


def test_list_tables_detects_manifest_with_any_file_name(root):
    (root / "list.csv").write_text(
        "Name;Path;Target;Family\nfirst;x\\b.csv;price;shops\na;;;\nabsent;;;\n"
    )
    first, second, absent = list_tables(root / "list.csv")
    assert (first.name, first.family, first.read().task) == ("first", "shops", "regression")
    assert second.read().target == "sold"
    with pytest.raises(sizeup.InputError, match="no file has that name"):
        absent.read()


def test_profile_many_consumes_iterator_lazily():
    generated_seeds = []
    pending_counts = []

    def generate_tables():
        for seed in range(40):
            generated_seeds.append(seed)
            frame = make_mixed_table(seed=seed)
            yield frame if seed % 2 else (frame, range(60))

    def record_progress(progress):
        pending_counts.append(len(generated_seeds) - progress.tables_done)

    frame = sizeup.profile_many(
        generate_tables(), measures="general.n_features", n_jobs=2, progress=record_progress
    )
    assert frame["general.n_features"].tolist() == [5, 4] * 20
    assert max(pending_counts) <= 10


def test_list_tables_names_are_independent_of_directory_order(root):
    assert list_names([root / "x", root / "y"]) == ["x/b", "y/b"]
    assert list_names([root / "y", root / "x"]) == ["y/b", "x/b"]


def test_list_tables_concatenates_manifests(root):
    for directory in "xy":
        (root / directory / "manifest.csv").write_text(f"name,path\nof_{directory},b.csv\n")
    assert list_names([root / "x/manifest.csv", root / "y/manifest.csv"]) == ["of_x", "of_y"]


def test_list_tables_treats_table_of_image_paths_as_table(tmp_path):
    (tmp_path / "one.jpg").touch()
    (tmp_path / "images.csv").write_text("path,width,y\none.jpg,3,a\ntwo.jpg,4,b\n")
    assert list_names(tmp_path / "images.csv") == ["images"]


def test_table_input_rejects_read_options():
    table = sizeup.read(make_mixed_table(), target="sold")
    (unchanged,) = list_tables([table], target="sold")
    assert unchanged.read() is table
    for name, value in {"drop": "town", "target": "price", "task": "regression"}.items():
        (entry,) = list_tables([table], **{name: value})
        with pytest.raises(sizeup.InputError, match=f"{name}="):
            entry.read()


def test_list_tables_defaults_to_declared_target(tmp_path):
    attributes = "".join(f"@attribute {name} real [0.0, 99.0]\n" for name in "abc")
    rows = "".join(f"{row % 7}.5,{row % 11}.5,{row % 5}.5\n" for row in range(30))
    path = tmp_path / "table.dat"
    path.write_text(f"@relation r\n{attributes}@inputs a, c\n@outputs b\n@data\n{rows}")
    assert [entry.read().target for entry in list_tables(path)] == ["b"]
    assert [entry.read().target for entry in list_tables(path, target="a")] == ["a"]
