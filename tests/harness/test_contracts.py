import numpy as np
import pandas as pd
import pytest

from benchmarks.harness.settings import Method
from benchmarks.harness.trials import Trial, run_trials
from benchmarks.tasks.discovery import discovery_trial

EMPTY = "np.zeros((3, 3), bool)"
RETURNS = {
    f"{{'graph': {EMPTY}}}": "",
    "{'graph': ~np.eye(3, dtype=bool)}": "",
    "{'graph': np.eye(3, dtype=bool)}": "graph has a cycle",
    "{'graph': np.eye(3, dtype=bool)[[1, 2, 0]]}": "graph has a cycle",
    "{'graph': np.zeros((3, 2), bool)}": "shape (3, 2), not (3, 3)",
    "{'graph': np.full((3, 3), np.nan)}": "graph is not finite",
    "{'graph': np.full((3, 3), 0.5)}": "must be Boolean",
    f"{{'graph': {EMPTY}, 'weights': np.full((3, 3), np.inf)}}": "weights is not finite",
    "{}": "returned no graph",
    EMPTY: "must return a dictionary",
    "exit(3)": "",
    "(": "SyntaxError",
}


def test_nonsense_fails_its_own_trial_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    model = discovery_trial(Method(adapter="any"), pd.DataFrame(np.eye(3)), {"seed": 0}, 60)
    trials = []
    for number, returned in enumerate(RETURNS):
        source = f"import numpy as np\ndef discover(table, seed): return {returned}"
        (tmp_path / f"method_{number}.py").write_text(source)
        trials.append(Trial(**vars(model) | {"function": f"method_{number}:discover"}))
    outcomes = run_trials(trials, tmp_path / "store")
    assert [outcome.status for outcome in outcomes] == ["ok"] * 2 + ["failed"] * (len(trials) - 2)
    for outcome, reason in zip(outcomes, RETURNS.values(), strict=True):
        assert reason in outcome.message


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("{PC graph: {adapter: mine}}", "already has PC graph"),
        ("{Mine: mine}", "write each entry as"),
        ("[mine]", "write each entry as"),
        ("{Mine: {adapter: mine", "not valid YAML"),
    ],
)
def test_a_bad_entry_is_refused(scratch, added, message):
    (scratch.root / "params.yaml").unlink()
    (scratch.root / "params.yaml").write_text(f"added:\n  queries: {added}")
    with pytest.raises(ValueError, match=message):
        scratch.settings("queries")
