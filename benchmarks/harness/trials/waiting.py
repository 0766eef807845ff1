"""Trials that wait for a worker."""

import heapq
from itertools import count

from .trial import Trial


class Waiting:
    """The lowest rank leaves first; among equals, the first that came."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, str, Trial]] = []
        self._arrivals = count()

    def __len__(self) -> int:
        return len(self._heap)

    def put(self, key: str, trial: Trial, rank: float) -> None:
        heapq.heappush(self._heap, (rank, next(self._arrivals), key, trial))

    def take(self) -> tuple[str, Trial]:
        return heapq.heappop(self._heap)[2:]
