"""Rules for data that is not one flat table: logic programs, graphs and molecules."""

from typing import TYPE_CHECKING

from sizeup.utils.lazy_imports import build_lazy_getattr

if TYPE_CHECKING:
    from sizeup.rules.relational.bottom import bottom_clause as bottom_clause
    from sizeup.rules.relational.chunking import chunk as chunk
    from sizeup.rules.relational.facts import Facts as Facts
    from sizeup.rules.relational.foil_search import foil as foil
    from sizeup.rules.relational.fragments import LinearFragments as LinearFragments
    from sizeup.rules.relational.fragments import molecule_table as molecule_table
    from sizeup.rules.relational.graphs import GraphPatterns as GraphPatterns
    from sizeup.rules.relational.graphs import graph_rules as graph_rules
    from sizeup.rules.relational.molecules import molecule_graph as molecule_graph
    from sizeup.rules.relational.molecules import read_molecules as read_molecules
    from sizeup.rules.relational.progol_search import progol as progol
    from sizeup.rules.relational.program import Program as Program

_EXPORT_MODULES = {
    "Facts": "facts",
    "GraphPatterns": "graphs",
    "LinearFragments": "fragments",
    "Program": "program",
    "bottom_clause": "bottom",
    "chunk": "chunking",
    "foil": "foil_search",
    "graph_rules": "graphs",
    "molecule_graph": "molecules",
    "molecule_table": "fragments",
    "progol": "progol_search",
    "read_molecules": "molecules",
}
__all__ = []
__all__ += _EXPORT_MODULES
__getattr__ = build_lazy_getattr(__name__, _EXPORT_MODULES)
__dir__ = __all__.copy
