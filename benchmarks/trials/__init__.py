"""Trials: pure function calls that run side by side, under a time limit, and are stored."""

from .pool import run_trials
from .trial import Outcome, Trial

__all__ = ["Outcome", "Trial", "run_trials"]
