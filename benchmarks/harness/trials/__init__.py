"""Trials: pure function calls that run side by side, under a time limit, and are stored.

A trial has two hashes. Its *identity* is its key in the record, and leaves out the code, so that a
record outlives the code that made it. Its *fingerprint* names its outcome in the store, and
includes the code, so that a run never resumes from outcomes that other code made.

The time limit kills the worker, since a signal cannot stop C code.
"""

from .fingerprint import identities
from .queue import Queue, run_trials
from .trial import NOT_RUN, PENDING, Outcome, Trial, packed

__all__ = ["NOT_RUN", "PENDING", "Outcome", "Queue", "Trial", "identities", "packed", "run_trials"]
