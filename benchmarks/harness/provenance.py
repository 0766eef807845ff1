"""What a trial was made with."""

import platform
from dataclasses import dataclass, fields
from functools import cache
from importlib import metadata
from typing import Any, Self

import psutil
from cpuinfo import get_cpu_info
from joblib import cpu_count

LIBRARIES = ("pc-engine", "torch", "numpy", "scipy", "pandas", "causal-learn", "gcastle", "gadjid")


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
    def here(cls, date: str, commit: str, elsewhere: dict[str, Any] | None = None) -> Self:
        """`elsewhere` is the hardware of another machine, whose versions must be ours."""
        hardware = Hardware(**elsewhere) if elsewhere else this_machine()
        return cls(date, commit, _versions(), hardware)


@cache
def this_machine() -> Hardware:
    import torch  # It is slow to load, and a reader of results does not need it.

    processor = get_cpu_info().get("brand_raw", platform.machine())
    if torch.cuda.is_available():
        processor += f" with {torch.cuda.get_device_name()}"
    memory = round(psutil.virtual_memory().total / 2**30)
    return Hardware(processor, cpu_count(), memory, platform.system())


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in LIBRARIES}
