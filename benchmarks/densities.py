"""How well the exported densities fit their draws, on real studies. Run: python -m benchmarks.densities FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import crowdprior
from benchmarks.measuring import print_table

ITEMS = 12
FEW = 5


def misfits(folder, model, people):
    """For the first items of a study, fitted to the first so many who answered each, or to all."""
    responses = pd.read_csv(folder / "responses.csv", dtype=str, keep_default_na=False)
    responses = responses[responses["item"].isin(responses["item"].unique()[:ITEMS])]
    if people:
        arrival = responses.groupby("item")["participant"].transform(lambda ids: pd.factorize(ids)[0])
        responses = responses[arrival < people]
    bins = None
    if (folder / "bins.csv").exists():
        bins = pd.read_csv(folder / "bins.csv", dtype=str, keep_default_na=False)
        bins = bins[bins["item"].isin(responses["item"])]
    priors = crowdprior.fit(responses, bins, model=model, progress=False)
    return np.array([json.loads(priors.export("density.json", item=item))["misfit"][0] for item in priors])


def main(data):
    rows = []
    for folder in sorted(file.parent for file in Path(data).glob("*/responses.csv")):
        for model in ("crowd", "franke2016") if folder.name == "franke2016" else ("crowd",):
            for people in (None, FEW):
                found = misfits(folder, model, people)
                summary = len(found), float(np.median(found)), float(found.max()), int((found > 0.25).sum())
                rows.append((folder.name, model, people or "all", *summary))
    header = ["study", "model", "participants", "items", "median misfit", "largest", "over 0.25"]
    print_table("Densities beside their draws", header, rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
