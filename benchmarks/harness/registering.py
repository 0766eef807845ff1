"""Register a chapter: fix the runs that its claims read, and their rules, in one commit."""

from dataclasses import asdict, replace
from datetime import UTC, datetime

from .claims import claims_of
from .files import write_json
from .git import Code, is_commit
from .record import Record
from .registration import Registration, margins_of, path_of, registrations, rules_of
from .running import Run
from .workspace import JUDGED, Workspace


def draft(chapter: str, workspace: Workspace) -> Registration:
    """Return what the plan and the rules are now. The claims' seeds must be fresh."""
    if not (claims := [own for claim in claims_of(chapter) for own in claim.variants]):
        raise ValueError(f"{chapter} has no claims to register.")
    run = Run(chapter, workspace, known := Record.load(workspace.reference / chapter))
    if run.record.missing:
        raise ValueError(f"{chapter} cannot be registered without its data. {run.record.missing}")
    run.first_round()
    run.second_round()
    results = run.record.results()
    runs = {claim.id: claim.runs(results).reset_index(drop=True) for claim in claims}
    seen = {row["seed"] for entry in known.ended for row in entry.rows}
    if stale := sorted(seen & {seed for own in runs.values() for seed in own.seed}):
        raise ValueError(
            f"The claims of {chapter} read seeds that the record already has, such as {stale[0]}. "
            "Give their runs fresh seeds."
        )
    keys = {name: list(own.trial.unique()) for name, own in runs.items()}
    return Registration(
        date=datetime.now(UTC).date().isoformat(),
        limit=run.settings.limit,
        rules=rules_of(chapter),
        margins={c.id: margins_of(c.rule(replace(results, trials=runs[c.id]))) for c in claims},
        runs=keys,
        trials={key: run.record.entries[key].labels for own in keys.values() for key in own},
    )


def register(chapter: str, workspace: Workspace) -> Registration:
    """Add the draft to the chapter's `registration.json`, and commit that file alone."""
    workspace, code = replace(workspace, profile=JUDGED), Code(workspace.root)
    if not is_commit(code.describe()):
        raise ValueError("A registration is a commit of its own. Commit your changes to git first.")
    new, earlier = draft(chapter, workspace), registrations(chapter, JUDGED)
    if earlier and replace(earlier[-1], date=new.date) == new:
        raise ValueError(f"{chapter} is already registered like this, as {earlier[-1].digest}.")
    write_json(path := path_of(chapter), [asdict(own) for own in [*earlier, new]])
    if complaint := code.checkout.commit(path, f"Register {chapter} as {new.digest}"):
        raise ValueError(f"{path} is written, but you must commit it: {complaint}")
    return new
