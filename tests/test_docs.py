"""The manual's examples run, its scripts load, and its generated page is current."""

import importlib
import re
from pathlib import Path

import pytest
from sklearn.datasets import load_diabetes

from scripts.generated import write_generated
from scripts.write_reference import REFERENCE_PATH, format_reference
from tests.support import CASES, run_python

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOW_SCRIPTS = sorted([*ROOT.glob("benches/advice_*.py"), *ROOT.glob("scripts/build_*.py")])


def extract_examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(extract_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = load_diabetes(as_frame=True, scaled=False).frame
    frame.rename(columns={"target": "progression"}).to_csv("diabetes.csv", index=False)
    (CASES / "scores_plain.csv").copy("scores.csv")
    Path("tables").mkdir()
    write_generated(Path("tables"))
    result = run_python("-c", "\n".join(extract_examples(page)))
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_measure_reference_matches_declarations():
    assert REFERENCE_PATH.read_text("utf-8") == format_reference(), "run: make reference"


@pytest.mark.parametrize("script", SLOW_SCRIPTS, ids=lambda script: script.stem)
def test_slow_script_imports(script):
    if script.stem == "advice_peers":
        pytest.importorskip("flaml", reason="`make advice` installs the peers")
    assert callable(importlib.import_module(f"{script.parent.name}.{script.stem}").main)


def test_molecules_example_prints_rules():
    result = run_python(ROOT / "examples/molecules.py")
    assert "Cascade rules" in result.stdout, result.stderr
