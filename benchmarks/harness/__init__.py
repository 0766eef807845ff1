"""Trials, records, verdicts, the metric check and the book's builder. It knows no paper.

Planning: `workspace`, `settings`, `experiment`, `rows`, `data`.
Running: `running`, `trials`, `results`.
The record: `record`, `recording`, `rerunning`, and the metric `check` with its `spread`.
Confirming: `registration`, which `registering` writes.
Verdicts: `verdicts`, `margins`, `sources`, `claims`, `settling`, `standings`, `evidence`.
The book: `pages` draws inside a notebook. `binding`, `lists` and `finishing` then do what must hold
on every page, so that no author can forget it.
"""
