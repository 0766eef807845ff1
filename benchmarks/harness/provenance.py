"""What a trial was made with."""

import platform
from dataclasses import dataclass, fields, replace
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Any, Self

import psutil
from cpuinfo import get_cpu_info
from joblib import cpu_count

if TYPE_CHECKING:
    from .trials import Outcome

LIBRARIES = (
    *("pc-engine", "torch", "numba", "numpy", "scipy", "pandas", "scikit-learn"),
    *("causal-learn", "gcastle", "dagma", "flopsearch", "gadjid"),
)


@dataclass(frozen=True)
class Hardware:
    processor: str
    cores: int
    memory_gb: int
    system: str

    def __str__(self) -> str:
        return f"{self.processor}, {self.cores} cores, {self.memory_gb} GB, {self.system}"


@dataclass(frozen=True)
class Origin:
    date: str
    commit: str
    versions: dict[str, str]
    hardware: Hardware

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        hardware = Hardware(*(stored["hardware"][field.name] for field in fields(Hardware)))
        return cls(stored["date"], stored["commit"], stored["versions"], hardware)

    @classmethod
    def here(cls, outcome: "Outcome") -> Self:
        """What an outcome does not say of its machine is this machine's."""
        hardware = Hardware(**outcome.hardware) if outcome.hardware else this_machine()
        if outcome.gpu:
            hardware = replace(hardware, processor=f"{hardware.processor} with {outcome.gpu}")
        return cls(outcome.date, outcome.commit, outcome.versions or versions(), hardware)


@cache
def this_machine() -> Hardware:
    processor = get_cpu_info().get("brand_raw", platform.machine())
    memory = round(psutil.virtual_memory().total / 2**30)
    return Hardware(processor, cpu_count(), memory, platform.system())


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES}
