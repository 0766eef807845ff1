"""Measure how far each figure moves on another processor, for the metric check's tolerances.

The same trials run with the kernels of older x86 processors, which round differently.
"""

import os
import shutil
from dataclasses import replace
from unittest.mock import patch

import pandas as pd

from . import check
from .files import write_json
from .running import Run, complete
from .trials import Queue
from .workspace import Workspace

NO_AVX512 = "X86_V4 AVX512_ICL AVX512_SPR"
KERNELS: dict[str, dict[str, str]] = {
    "native": {},
    "avx2": {
        "ATEN_CPU_CAPABILITY": "avx2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": NO_AVX512,
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": "",
    },
    "avx": {
        "ONEDNN_MAX_CPU_ISA": "AVX",
        "ATEN_CPU_CAPABILITY": "default",
        "OPENBLAS_CORETYPE": "Sandybridge",
        "NPY_DISABLE_CPU_FEATURES": f"X86_V3 {NO_AVX512}",
        "NUMBA_CPU_NAME": "sandybridge",
        "NUMBA_CPU_FEATURES": "",
    },
    "sse4": {
        "ONEDNN_MAX_CPU_ISA": "AVX2",  # Narrower products would take hours.
        "OPENBLAS_CORETYPE": "Nehalem",
        "NUMBA_CPU_NAME": "nehalem",
        "NUMBA_CPU_FEATURES": "",
    },
}


def measure(chapters: list[str], workspace: Workspace) -> None:
    """Write each figure's deviation over the kernels and the record. It resumes if killed."""
    scratch, runs = replace(workspace, saved="spread"), []
    for kernels, variables in KERNELS.items():
        queue = Queue(workspace.trials.with_name(f"trials-{kernels}"))
        with patch.dict(os.environ, variables):  # The workers inherit them.
            runs.append(complete([Run(name, scratch) for name in chapters], queue))
    for name in chapters:
        if missing := runs[0][name].missing:
            raise ValueError(f"The spread of {name} needs its real data. {missing}")
        table = pd.DataFrame(
            [check.recorded(name, workspace), *(check.figures(run[name], name) for run in runs)]
        )
        deviations = {n: float(f"{sd:.3g}") for n, sd in table.std().round(8).items() if sd > 0}
        content = {"kernels": list(KERNELS), "deviations": deviations}
        write_json(workspace.reference / name / check.SPREAD, content)
        print(f"{name}: {len(deviations)} of {table.shape[1]} figures move")
    shutil.rmtree(scratch.output)
