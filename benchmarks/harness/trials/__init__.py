"""Trials: pure function calls that run side by side, under a time limit, and are stored."""

from .fingerprint import identities
from .queue import Queue, run_trials
from .trial import NOT_RUN, PENDING, Outcome, Trial, packed

__all__ = ["NOT_RUN", "PENDING", "Outcome", "Queue", "Trial", "identities", "packed", "run_trials"]
