"""Trials: pure function calls that run side by side, under a time limit, and are stored."""

from .running import run_trials
from .trial import Outcome, Trial

__all__ = ["Outcome", "Trial", "run_trials"]
