"""Write export.csv, an invented experiment's raw output. Nobody gave these answers.

Each participant rates how long three routes take, in calm weather and in a storm, on eight sliders of ten minutes each.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

CALM_MINUTES = {"coast road": 30, "hill pass": 35, "tunnel": 40}
STORM_DELAY = {"coast road": 15, "hill pass": 9, "tunnel": 0}
MIDDLES = np.arange(5, 80, 10)

rng = np.random.default_rng(1)
rows = []
for number in range(1, 25):
    subject, pessimism = f"simulated-{number:02}", rng.normal(0, 5)
    rows.append({"subject": subject, "trial_name": "instructions", "rt": rng.integers(8000, 30000)})
    for route, weather in rng.permutation(list(product(CALM_MINUTES, ("calm", "storm")))):
        usual = CALM_MINUTES[route] + STORM_DELAY[route] * (weather == "storm") + pessimism + rng.normal(0, 3)
        felt = np.exp(-0.5 * ((MIDDLES - usual) / 10) ** 2 + rng.normal(0, 0.2, len(MIDDLES)))
        trial = {"trial_name": "sliders", "rt": rng.integers(5000, 20000), "route": route, "weather": weather}
        sliders = {f"slider_{bin}": round(100 * rating / felt.max()) for bin, rating in enumerate(felt, 1)}
        rows.append({"subject": subject, **trial, **sliders})
pd.DataFrame(rows).convert_dtypes().to_csv(Path(__file__).with_name("export.csv"), index=False)
