"""How long a trial will take, by the records."""

import math
from collections import defaultdict
from dataclasses import replace

from .experiment import Job
from .record import Record
from .workspace import PROFILES, Workspace


class Costs:
    """A recorded trial takes what it took. Any other scales its method's seconds by its size."""

    def __init__(self, chapter: str, workspace: Workspace) -> None:
        self._seconds, self._rates = dict[str, float](), dict[str, float]()
        for profile in PROFILES[: PROFILES.index(workspace.profile) + 1]:  # The nearest counts.
            record = Record.load(replace(workspace, profile=profile).reference / chapter)
            seconds, sizes = defaultdict[str, float](float), defaultdict[str, float](float)
            for key, entry in record.entries.items():
                if entry.status == "ok" and entry.seconds is not None:
                    self._seconds[key] = entry.seconds
                    seconds[method := entry.labels.get("method", "")] += entry.seconds
                    sizes[method] += entry.size
            self._rates |= {method: seconds[method] / sizes[method] for method in seconds}

    def seconds(self, key: str, job: Job) -> float:
        """NaN if no record has the trial's method."""
        rate = self._rates.get(job.trial.labels.get("method", ""), math.nan)
        return self._seconds.get(key, rate * job.size)
