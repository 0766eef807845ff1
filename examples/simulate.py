"""Print `trial.csv`: a simulated clinic, in which each unit of dose adds 3 to recovery."""

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 1500
rng = np.random.default_rng(0)
age = rng.integers(20, 81, ROWS)
sex = rng.choice(["female", "male"], ROWS)
smoker = rng.random(ROWS) < np.where(sex == "male", 0.4, 0.2)
severity = 2 + 0.05 * age + 1.2 * smoker + rng.normal(0, 1, ROWS)
dose = (0.5 * severity - 0.7 + rng.normal(0, 0.9, ROWS)).clip(0).round(1)
recovery = 80 + 3 * dose - 6 * severity + rng.normal(0, 4, ROWS)
table = pd.DataFrame(
    {
        "patient_id": np.arange(1001, 1001 + ROWS),
        "age": age,
        "sex": sex,
        "smoker": np.where(smoker, "yes", "no"),
        "severity": np.where(rng.random(ROWS) < 0.03, np.nan, severity.round(1)),
        "dose": dose,
        "nausea": np.where(rng.random(ROWS) < expit(dose - 3), "yes", "no"),
        "recovery": recovery.round(1),
        "visits": rng.poisson(np.exp(3 - 0.04 * recovery)),
    }
)
print(table.to_csv(index=False, lineterminator="\n"), end="")
