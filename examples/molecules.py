"""From SMILES to advice and rules: python examples/molecules.py [FILE COLUMN TARGET]

It requires the extra `chem`. Without a file it generates molecules, with a target that depends on a
nitro group at an aromatic ring.
"""

import sys
from itertools import product

import pandas as pd

import sizeup
from sizeup.rules.relational import molecule_table

SCAFFOLDS = ["c1ccccc1", "c1ccncc1", "c1ccc2ccccc2c1", "C1CCCCC1", "CCC", "C1CCOC1"]
NITRO_GROUP = "[N+](=O)[O-]"
FUNCTIONAL_GROUPS = [NITRO_GROUP, "O", "Cl", "C(=O)O"]
SIDE_CHAINS = ["C", "CC", "CO", "N", "F"]


def generate_molecules() -> pd.DataFrame:
    rows = []
    for side_chain, scaffold, group in product(SIDE_CHAINS, SCAFFOLDS, FUNCTIONAL_GROUPS):
        is_aromatic = scaffold.islower()  # SMILES writes aromatic atoms in lower case.
        is_active = is_aromatic and group == NITRO_GROUP
        rows.append((side_chain + scaffold + group, is_active))
    return pd.DataFrame(rows, columns=["smiles", "active"])


if len(sys.argv) > 1:
    file, smiles_column, target = sys.argv[1:]
    table = molecule_table(file, smiles_column, target=target)
else:
    table = molecule_table(generate_molecules(), "smiles", target="active")
advice = sizeup.recommend(table)
print(advice.ranking.head(3).round(3), *advice.reasons, sep="\n", end="\n\n")
print(sizeup.rules.cascade(table).rules)
