"""The four tables of Russo and Toni (2022), as their code prepares them. The target comes last."""

import tarfile
from pathlib import Path

import pandas as pd
from mlxtend.data import boston_housing_data

from pc_engine import Knowledge

from ..harness.fetching import missing

CLASSIFIED = ("adult", "heloc")


def adult(folder: Path) -> pd.DataFrame:
    """PMLB's integer codes, in which `income` is 1 for the lower incomes."""
    return pd.read_table(folder / "adult.tsv.gz").rename(columns={"target": "income"})


def heloc(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(next(folder.glob("WOE_Rud_data.csv*")))
    return table.assign(bad=pd.read_csv(folder / "y_data.csv").RiskPerformance.eq("Bad") * 1)


def boston(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "boston_house_prices.csv", skiprows=1)


def california(folder: Path) -> pd.DataFrame:
    """scikit-learn's columns in its order, from the census file."""
    names = ["Longitude", "Latitude", "HouseAge", "rooms", "bedrooms", "Population", "homes"]
    names += ["MedInc", "value"]
    if (copy := folder / "cal_housing.data.gz").exists():
        raw = pd.read_csv(copy, names=names)
    else:
        with tarfile.open(folder / "5976036") as archive:
            raw = pd.read_csv(
                archive.extractfile("CaliforniaHousing/cal_housing.data"), names=names
            )
    return raw[["MedInc", "HouseAge"]].assign(
        AveRooms=raw.rooms / raw.homes,
        AveBedrms=raw.bedrooms / raw.homes,
        Population=raw.Population,
        AveOccup=raw.Population / raw.homes,
        Latitude=raw.Latitude,
        Longitude=raw.Longitude,
        MedHouseVal=raw.value / 100_000,
    )


def load(names: list[str], data: Path) -> dict[str, pd.DataFrame]:
    """Return the tables that can be had. Boston has a stand-in."""
    readers = {reader.__name__: reader for reader in (adult, heloc, boston, california)}
    tables = {}
    for name in names:
        if not missing(data / name):
            tables[name] = readers[name](data / name).astype(float)
        elif name == "boston":
            features, target = boston_housing_data()
            tables[name] = pd.DataFrame(features).add_prefix("x").assign(MEDV=target)
    return tables


def adult_rules(columns: list[str]) -> Knowledge:
    """The paper's three rules of common sense (§5.3)."""
    earlier = ["education", "education-num", "fnlwgt", "relationship", "marital-status"]
    features = [column for column in columns if column != "income"]
    return Knowledge(
        no_causes=["age", "sex", "race", "native-country"],
        no_effects=["income"],
        forbid=[
            *(
                (source, target)
                for source in ("capital-gain", "capital-loss")
                for target in features
            ),
            *(
                (source, target)
                for source in ("occupation", "hours-per-week")
                for target in earlier
            ),
        ],
    )
