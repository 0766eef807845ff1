"""Five real tables whose columns an expert has put in tiers, from earliest to latest."""

from pathlib import Path

import numpy as np
import pandas as pd

from pc_engine import Knowledge, read_table

# Each set with its table. Its tiers are in `<set>.knowledge.txt`.
TABLES = {
    "abalone": "abalone.mixed.maximum.3.txt",
    "airfoil-self-noise": "airfoil-self-noise.continuous.txt",
    "auto-mpg": "auto-mpg.data.mixed.max.3.categories.txt",
    "pima-diabetes": "pima-diabetes.mixed.maximum.2.txt",
    "yacht-hydrodynamics": "yacht.hydrodynamics.continuous.txt",
}
# Abalone's columns, as its knowledge file spells them.
SPELLINGS = {"Whole": "WhW", "Shucked": "ShkW", "Viscera": "VisW", "Shell": "ShlW"}


def tiered_table(folder: Path, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the table, and which columns are in an earlier tier than which, row → column."""
    table = read_table(folder / TABLES[name])
    knowledge = Knowledge(tiers=Knowledge.read(folder / f"{name}.knowledge.txt").tiers)
    allowed = knowledge.constraints([SPELLINGS.get(column, column) for column in table]).allowed
    return table, allowed & ~allowed.T
