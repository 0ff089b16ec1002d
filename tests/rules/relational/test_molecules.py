import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

import sizeup
from sizeup.rules.relational import LinearFragments, molecule_graph, molecule_table
from tests.support import run_command


@pytest.fixture
def molecules():
    scaffolds = ["c1ccccc1", "C1CCCCC1", "CC", "CCC(C)", "c1ccncc1"]
    scaffolds += ["OCC", "CCCCC", "CSC", "FCC", "C=CC"]
    groups = ["[N+](=O)[O-]", "O", "Cl", "C#N"]
    smiles = [scaffold + group for scaffold in scaffolds for group in groups]
    has_nitro_group = ["N+" in text for text in smiles]
    return pd.DataFrame({"Structure": smiles, "toxic": np.where(has_nitro_group, "yes", "no")})


def test_invalid_molecule_is_reported_with_its_row(molecules, tmp_path):
    molecules.loc[[4, 9], "Structure"] = ["C1CC", None]
    with pytest.raises(sizeup.InputError, match=r"row 5 \('C1CC'\), row 10"):
        LinearFragments().fit(molecules[["Structure"]])
    path = tmp_path / "molecules.csv"
    molecules.to_csv(path, index=False)
    for command in ("recommend", "rules --method cascade", "rules --method graph"):
        result = run_command(*command.split(), path, "--smiles", "structure", "-t", "toxic")
        assert result.exit_code == 0, result.stderr
        assert "row 5 ('C1CC')" in " ".join(result.stderr.split())
        assert command == "recommend" or "100%" in result.stdout


def test_sdf_file_gives_the_same_table_as_smiles(molecules, tmp_path):
    path = tmp_path / "molecules.sdf"
    with Chem.SDWriter(str(path)) as writer:
        for smiles, toxic in molecules.to_numpy():
            molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
            molecule.SetProp("toxic", toxic)
            writer.write(molecule)
    expected = molecule_table(molecules, "Structure", target="toxic")
    actual = molecule_table(path, target="toxic")
    pd.testing.assert_frame_equal(actual.split()[0], expected.split()[0])
    assert run_command("rules", path, "-t", "toxic").exit_code == 0


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_sdf_and_json_files_are_read_in_other_encodings(tmp_path, encoding):
    suppliers = {"CCO": "Müller Chemie", "CCN": "Société Générale"}
    records = [
        f"{Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))}> <supplier>\n{supplier}\n\n$$$$\n"
        for smiles, supplier in suppliers.items()
    ]
    (tmp_path / "compounds.sdf").write_text("".join(records * 5), encoding)
    table = molecule_table(tmp_path / "compounds.sdf", target="supplier")
    assert table.n_rows == 10
    assert set(table.classes) == set(suppliers.values())

    graphs = [
        nx.node_link_data(molecule_graph(smiles)) | {"graph": {"supplier": supplier}}
        for smiles, supplier in suppliers.items()
    ]
    (tmp_path / "graphs.json").write_text(json.dumps(graphs * 5, ensure_ascii=False), encoding)
    result = run_command("rules", tmp_path / "graphs.json", "--method", "graph", "-t", "supplier")
    assert "supplier = Société Générale" in result.stdout
