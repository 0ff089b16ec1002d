"""Reading and parsing of molecules, with the optional dependency RDKit."""

import io
from collections.abc import Iterable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Unpack, cast

import networkx as nx
import pandas as pd

from sizeup.data.frames import find_columns
from sizeup.data.notes import Note
from sizeup.io.raw_input import read_raw_frame
from sizeup.io.read_options import ReadOptions
from sizeup.io.readers.files import load_file, to_utf8
from sizeup.io.readers.formats import is_sdf
from sizeup.utils.argument_types import FileLike, FrameLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote

if TYPE_CHECKING:
    from rdkit.Chem import Atom, Bond, Mol

_BOND_SYMBOLS = {"SINGLE": "-", "DOUBLE": "=", "TRIPLE": "#", "AROMATIC": "r"}
_MAX_ATOM_COUNT = 1000
_MAX_LISTED_ROWS = 10


@entry_point
def read_molecules(
    source: FileLike | FrameLike, smiles: str | None = None, **read_options: Unpack[ReadOptions]
) -> tuple[pd.Series, pd.DataFrame, list[Note]]:
    """Read the molecules of an SDF file, or of a table's SMILES column.

    Parameters
    ----------
    source : file or frame
        An SDF file, or a table.
    smiles : str, default=None
        The SMILES column of the table.
    **read_options
        The file options of `sizeup.read`.

    Returns
    -------
    molecules : pandas.Series
        RDKit molecules. A row whose molecule does not parse is excluded.
    properties : pandas.DataFrame
        The other columns, or the properties of the SDF records.
    notes : list of Note
        A note that lists the excluded rows, if there are any.

    Raises
    ------
    InputError
        If RDKit is not installed, or no molecule parses.
    """
    if is_sdf(source):
        inputs, properties = _read_sdf(cast(FileLike, source), read_options.get("encoding"))
    else:
        properties = read_raw_frame(source, read_options)
        inputs = properties.pop(find_columns([smiles], properties)[0]).tolist()
    parsed_molecules = parse_molecules(inputs)
    failures = describe_parse_failures(inputs, parsed_molecules)
    molecules = pd.Series(parsed_molecules, properties.index, dtype=object)
    is_parsed = molecules.notna().to_numpy()
    if not is_parsed.any():
        raise InputError(f"There is {failures or 'no molecule'}.")
    notes = [Note("molecule", f"Excluded: there is {failures}.")] if failures else []
    return molecules[is_parsed], properties[is_parsed], notes


def molecule_graph(molecule: str | Mol) -> nx.Graph:
    """Convert a molecule to a graph of its heavy atoms.

    Parameters
    ----------
    molecule : str or rdkit.Chem.Mol
        SMILES, or an RDKit molecule.

    Returns
    -------
    graph : networkx.Graph
        The attribute `label` is the element of a node, and the bond of an edge (`:` if aromatic).

    Raises
    ------
    InputError
        If `molecule` does not parse.
    """
    (parsed_molecule,) = parse_molecules([molecule])
    if parsed_molecule is None:
        raise InputError(f"{quote(molecule)} is not a molecule that parses.")
    atoms = get_heavy_atoms(parsed_molecule)
    graph = nx.Graph()
    graph.add_nodes_from((index, {"label": atom.GetSymbol()}) for index, atom in atoms.items())
    for start, end, symbol in iter_bonds(parsed_molecule, atoms):
        graph.add_edge(start, end, label=symbol.replace("r", ":"))
    return graph


def parse_molecules(inputs: Iterable[object]) -> list[Mol | None]:
    """Convert SMILES to RDKit molecules. An invalid, empty or oversized molecule becomes None."""
    chem = _import_rdkit()
    from rdkit.rdBase import BlockLogs

    def parse_molecule(value: object) -> Mol | None:
        molecule = chem.MolFromSmiles(value.strip()) if isinstance(value, str) else value
        if isinstance(molecule, chem.Mol) and 0 < molecule.GetNumAtoms() <= _MAX_ATOM_COUNT:
            return molecule
        return None

    with BlockLogs():
        return list(map(parse_molecule, inputs))


def describe_parse_failures(inputs: Sequence[object], molecules: Sequence[Mol | None]) -> str:
    """Describe the rows whose molecule is None. Return an empty string if there are none."""
    failed_rows = [row for row, molecule in enumerate(molecules) if molecule is None]
    if not failed_rows:
        return ""
    row_texts = []
    for row in failed_rows[:_MAX_LISTED_ROWS]:
        excerpt = f" ({quote(inputs[row], 30)})" if isinstance(inputs[row], str) else ""
        row_texts.append(f"row {row + 1:,}{excerpt}")
    listing = ", ".join(row_texts)
    if len(failed_rows) > _MAX_LISTED_ROWS:
        listing += f" and {len(failed_rows) - _MAX_LISTED_ROWS:,} more"
    return (
        f"no molecule that parses, of at most {_MAX_ATOM_COUNT:,} atoms, in "
        f"{format_count(len(failed_rows), 'row')}, counting from 1: {listing}"
    )


def get_heavy_atoms(molecule: Mol) -> dict[int, Atom]:
    """Return the atoms other than hydrogen, by index."""
    return {atom.GetIdx(): atom for atom in molecule.GetAtoms() if atom.GetAtomicNum() != 1}


def iter_bonds(molecule: Mol, atoms: dict[int, Atom]) -> Iterator[tuple[int, int, str]]:
    """Yield the two atom indices and the symbol of each bond within `atoms`."""
    for bond in molecule.GetBonds():
        start = bond.GetBeginAtomIdx()
        end = bond.GetEndAtomIdx()
        if start in atoms and end in atoms:
            yield start, end, _get_bond_symbol(bond)


def _get_bond_symbol(bond: Bond) -> str:
    """Return the symbol of a bond. Both N-O bonds of a nitro group count as single."""
    symbol = _BOND_SYMBOLS.get(bond.GetBondType().name, "~")
    return "-" if symbol == "=" and _is_nitro_bond(bond) else symbol


def _is_nitro_bond(bond: Bond) -> bool:
    atoms = bond.GetBeginAtom(), bond.GetEndAtom()
    lighter_atom, heavier_atom = sorted(atoms, key=lambda atom: atom.GetAtomicNum())
    if (lighter_atom.GetSymbol(), heavier_atom.GetSymbol()) != ("N", "O"):
        return False
    terminal_atoms = (atom for atom in lighter_atom.GetNeighbors() if atom.GetDegree() == 1)
    return sum(atom.GetSymbol() == "O" for atom in terminal_atoms) > 1


def _read_sdf(source: FileLike, encoding: str | None) -> tuple[list[Mol | None], pd.DataFrame]:
    """Return the molecule and the properties of each record."""
    chem = _import_rdkit()
    from rdkit.rdBase import BlockLogs

    data = to_utf8(load_file(source)[0], encoding)
    with BlockLogs():
        molecules = list(chem.ForwardSDMolSupplier(io.BytesIO(data)))
    properties = [
        {name: molecule.GetProp(name) for name in molecule.GetPropNames()} if molecule else {}
        for molecule in molecules
    ]
    return molecules, pd.DataFrame(properties)


def _import_rdkit() -> ModuleType:
    try:
        from rdkit import Chem
    except ImportError as error:
        raise InputError(
            "Molecules need RDKit, from the extra sizeup[chem]: pip install rdkit"
        ) from error
    return Chem
