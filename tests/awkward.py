"""A simulated study with every kind of bin, and names that other programs might take for code."""

import numpy as np

from crowdprior.bins import Bin
from crowdprior.study.example import simulate

CODE = '=1+1, "100%s" \\ \');throw 1;// é\u2028x'
BINS = {
    "NA": [Bin(str(k), k, k) for k in range(6)],
    "007": [Bin("0 to 6", 0, 6), Bin("7 to 13", 7, 13), Bin("14 to 20", 14, 20), Bin("21 to 27", 21, 27)],
    "open/both": [Bin("low", None, -1), Bin("-1 to 0", -1, 0), Bin("0 to 1", 0, 1), Bin("high", 1, None)],
    "__proto__": [Bin("red"), Bin("green"), Bin("blue")],
    CODE: [Bin("none", 0, 0), Bin(CODE, 0, 5), Bin("5 to 10", 5, 10)],
}


def awkward_study():
    rng = np.random.default_rng(5)
    truth = {item: rng.dirichlet(np.full(len(bins), 6)) for item, bins in BINS.items()}
    return simulate(truth, 12, rng, ["slider"], BINS)
