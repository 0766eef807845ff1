"""Trials, records, verdicts, the metric check and the book's builder. It knows no paper."""
