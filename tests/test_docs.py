import re

import pytest

from benchmarks import records
from benchmarks.workspace import ROOT, Workspace


@pytest.mark.parametrize(
    "page", ["README.md", "docs/library.md", "docs/discovery.md", "docs/injection.md"]
)
def test_the_examples_run(page):
    scope = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(code, scope)
    assert scope["model"].sample(2000, do={"dose": 1}).recovery.mean() == pytest.approx(2, abs=0.2)


def test_the_results_page_has_the_recorded_verdicts():
    page = (ROOT / "docs" / "results.md").read_text("utf-8")
    for claim in records.claims(Workspace("full")).itertuples():
        assert f"| `{claim.id}` | {claim.verdict} | {claim.published} | {claim.measured} |" in page
        if claim.id.startswith("inj-"):
            assert f"{claim.measured} | {claim.fair_verdict} | {claim.fair_measured} |" in page
