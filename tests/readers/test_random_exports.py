"""Advice leads to the right study, and a column that makes no difference is seldom in the way."""

import os

import numpy as np
import pandas as pd
import pytest

from crowdprior.errors import BadInput
from harness.exports import follow_advice, random_export
from tests.readers.files import read

EXPORTS = int(os.environ.get("EXAMPLES", 60))


@pytest.mark.slow
def test_all_advice_ends_at_the_right_study_or_a_refusal_and_the_first_mostly_at_the_study():
    ends = {seed: follow_advice(random_export(seed), {}) for seed in range(EXPORTS)}
    assert [seed for seed in ends if False in ends[seed]] == []
    assert sum(first is True for first, *_ in ends.values()) >= 0.9 * EXPORTS


def test_a_column_that_differs_a_little_by_chance_is_not_advised_as_a_factor():
    assert follow_advice(random_export(1230), {}) == [True]


def clean_export(seed):
    """Numbers that depend on the item and the person, beside columns that have no effect on them."""
    rng = np.random.default_rng(seed)
    people, items = rng.choice([4, 10, 30, 100]), rng.choice([1, 2, 6, 20])
    person, item = np.indices((people, items)).reshape(2, -1)
    belief = rng.normal(size=items)[item] * rng.uniform(0.5, 1.5, people)[person] + rng.normal(size=people)[person]
    belief += rng.standard_t(3, len(person))
    guess = [belief * 10 + 900, np.exp(belief.clip(-5, 5)), belief.clip(-3, 3) + 4][seed % 3]
    table = {"id": person, "item": [f"item {number}" for number in item], "guess": guess.round()}
    table |= {"side": rng.choice(["left", "right"], len(person)), "voice": rng.choice(list("abcdef"), len(person))}
    table |= {"latin": (person + item) % 2, "hand": rng.choice(["l", "r"], people, p=[0.1, 0.9])[person]}
    return pd.DataFrame(table | {"treatment": person % 2}).to_csv(index=False)


def is_refused(text):
    try:
        read(text, None, missing="none")
    except BadInput:
        return True
    return False


@pytest.mark.slow
def test_at_most_one_clean_export_in_a_hundred_is_refused():
    count = 5 * EXPORTS
    assert sum(is_refused(clean_export(seed)) for seed in range(count)) <= count / 100
