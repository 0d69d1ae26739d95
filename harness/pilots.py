"""Plans from pilots that are drawn from a real study, beside the widths that the whole study gives."""

import numpy as np
import pandas as pd

import crowdprior
from crowdprior.errors import Refused


def planned_over_real(folder, pilot_size, seeds, **ends):
    """The ratio of the two widths, as (pilot, item). The pilots are random sets of the study's participants."""
    responses = pd.read_csv(folder / "responses.csv")
    bins = folder / "bins.csv" if (folder / "bins.csv").exists() else None
    whole = crowdprior.fit(responses, bins, progress=False)
    real = {
        item: answer["hdi"]["upper"] - answer["hdi"]["lower"]
        for item, answer in whole.ask("mean", **ends)["items"].items()
    }

    def ratio(pilot, item):
        """NaN where the plan is refused."""
        try:
            return pilot[item].plan(whole.served[item]["participants"], **ends)["mean_width"] / real[item]
        except Refused:
            return np.nan

    ratios = []
    for seed in seeds:
        chosen = np.random.default_rng(seed).choice(responses.participant.unique(), pilot_size, replace=False)
        pilot = crowdprior.fit(responses[responses.participant.isin(chosen)], bins, progress=False)
        ratios.append([ratio(pilot, item) for item in whole])
    return np.array(ratios)
