import pytest

from sizeup.rules.relational import LinearFragments, molecule_graph

NITROBENZENE = "c1ccccc1[N+](=O)[O-]"
NITROTOLUENE = "Cc1ccc(cc1)[N+](=O)[O-]"
NITRONAPHTHALENE = "[O-][N+](=O)c1cccc2ccccc12"


def extract_fragments(smiles, **scheme):
    return set(LinearFragments(min_support=0, max_support=1, **scheme).fit([smiles]).fragments_)


def test_fragments_match_okadas_examples():
    """The molecules are those of Okada (2001)."""
    assert extract_fragments("CCO") == {"C4H-C4H", "C4H-O2H", "C4H-C-O2H"}
    benzene_fragments = extract_fragments(NITROBENZENE)
    toluene_fragments = extract_fragments(NITROTOLUENE)
    assert len(benzene_fragments) == 16
    assert len(toluene_fragments) == 22
    assert len(extract_fragments(NITRONAPHTHALENE)) == 27
    assert len(extract_fragments(NITROBENZENE, terminal="coordination")) == 13
    assert "C3HrCrCrC-N-O1" in benzene_fragments - toluene_fragments
    assert "C3rCrCrC-N3" in toluene_fragments - benzene_fragments


@pytest.mark.parametrize(
    ("terminal", "ends"), [("element", "C N"), ("coordination", "C4 N1"), ("hydrogen", "C4H N1")]
)
@pytest.mark.parametrize(
    ("connector", "path"), [("atoms", "-O-C#"), ("bonds", "--#"), ("length", "-<3>#")]
)
def test_each_scheme_formats_its_terminals_and_connector(terminal, ends, connector, path):
    fragments = extract_fragments("COC#N", terminal=terminal, connector=connector)
    assert path.join(ends.split()) in fragments


def test_equivalent_smiles_give_the_same_fragments_and_bonds():
    assert extract_fragments(NITROBENZENE) == extract_fragments("O=N(=O)C1=CC=CC=C1[H]")
    bonds = [bond for *_, bond in molecule_graph(NITROBENZENE).edges(data="label")]
    assert sorted(bonds) == list("---::::::")
