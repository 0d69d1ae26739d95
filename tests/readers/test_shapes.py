"""A random study, written in a random mix of shapes, is read back equal with its options, and never misread without."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdprior.errors import BadInput
from crowdprior.study.tasks import Numbers, Sliders
from tests.readers.files import read
from tests.readers.test_properties import seeded

ITEMS = ["ferry", "tram", "night bus"]


def labels(size):
    return [f"{10 * bin}-{10 * bin + 10}" for bin in range(size)]


# Each shape takes {participant: {item: ratings or a number}}, and gives rows and the options that they need.
def long(study):
    rows = [
        {"subject": who, "item": item, "bin": label, "rating": rating}
        for who, own in study.items()
        for item, ratings in own.items()
        for label, rating in zip(labels(len(ratings)), ratings, strict=True)
    ]
    return rows, {}


def balls(study):
    rows = [
        {"subject": who, "item": item, "ball": 10 * bin + 6}
        for who, own in study.items()
        for item, ratings in own.items()
        for bin, count in enumerate(ratings)
        for _ in range(count)
    ]
    return rows, {"task": "slider", "bin_column": "ball"}


def per_trial(cells, **options):
    def shape(study):
        rows = [{"subject": who, "item": item, **cells(own[item])} for who, own in study.items() for item in own]
        return rows, options

    return shape


def per_person(cells, **options):
    return lambda study: ([{"subject": who, **cells(own)} for who, own in study.items()], options)


def numbered(stem, ratings):
    return {f"{stem}{bin}": rating for bin, rating in enumerate(ratings, 1)}


def trials(own):
    return [{"item": item, "response": answer} for item, answer in own.items()]


def in_rounds(own):
    return {f"App.{at}.{key}": cell for at, trial in enumerate(trials(own), 1) for key, cell in trial.items()}


EITHER_TASK = [
    per_trial(lambda answer: {"response": answer}),
    per_trial(lambda answer: {"data": {"said": answer}}, value_column="data.said"),
    per_person(lambda own: {"trials": trials(own)}),
    per_person(lambda own: {"routes": list(own), "response": list(own.values())}, item_column="routes"),
    per_person(lambda own: numbered("T", trials(own)), item_column="T*.item", value_column="T*.response"),
    per_person(in_rounds, item_column="App.*.item", value_column="App.*.response"),
    per_person(lambda own: own),
    per_person(lambda own: {"response": own}),
]
SLIDERS = [
    long,
    balls,
    per_trial(lambda ratings: numbered("bin", ratings)),
    per_trial(lambda ratings: dict(zip(labels(len(ratings))[::-1], ratings[::-1], strict=True))),
    per_trial(lambda ratings: {"response": "|".join(map(str, ratings))}),
    # With no task, 0,2 is a number with a decimal comma.
    per_trial(lambda ratings: {"response": ("," if len(ratings) > 2 else ", ").join(map(str, ratings))}),
    per_trial(lambda ratings: {"response": numbered("slider", ratings)}),
    per_trial(lambda ratings: {"bin": labels(len(ratings))[::-1], "response": ratings[::-1]}),
    per_person(lambda own: {name: x for item in own for name, x in numbered(f"{item}_", own[item]).items()}),
]


def as_csv(rows, separator):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), delimiter=separator)
    writer.writeheader()
    writer.writerows({k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in row.items()} for row in rows)
    return text.getvalue()


@st.composite
def saved(draw, rows):
    """Give files, and the options that they need, with other trials, other columns, joins and titles at random."""
    options, batches = {}, [rows]
    if draw(st.booleans()):
        rows = [row | {"trial_name": "main"} for row in rows]
        batches, options = [[*rows, rows[0] | {"trial_name": "practice"}]], {"where": "trial_name=main"}
    if draw(st.booleans()):
        batches = [[row for row in batches[0] if row["subject"] == who] for who in {r["subject"]: 0 for r in rows}]
    if draw(st.booleans()):
        batches = [[{"browser": "Firefox"} | row for row in batch] for batch in batches]
    form = draw(st.sampled_from([",", ";", "\t", "json", "joined"]))
    if form == "joined":
        return {"all.csv": "".join(as_csv(batch, ",") for batch in batches)}, options
    title = draw(st.sampled_from(["", "Pilot\n\n"]))
    texts = [json.dumps(batch) if form == "json" else title + as_csv(batch, form) for batch in batches]
    return {
        f"{at}.txt": text.encode(draw(st.sampled_from(["utf-8-sig", "utf-16"]))) for at, text in enumerate(texts)
    }, options


def understood(study):
    found = {who: {} for who in study.participants}
    for item in study.items:
        for answers, values in ((item[Sliders], item[Sliders].ratings), (item[Numbers], item[Numbers].value)):
            for who, value in zip(answers.participant, values.tolist(), strict=True):
                assert item.name not in found[study.participants[who]]
                found[study.participants[who]][item.name] = value
    return found


@seeded
@given(st.data(), st.sampled_from(["slider", "number"]), st.integers(2, 5), st.integers(2, 3))
@pytest.mark.slow
def test_a_study_in_any_mix_of_shapes(data, task, size, count):
    ratings = st.lists(st.integers(0, 9), min_size=size, max_size=size).filter(lambda own: max(own) > 1)
    answer = ratings if task == "slider" else st.integers(0, 10 * size)
    orders = {f"s{who}": data.draw(st.permutations(ITEMS[:count])) for who in range(data.draw(st.integers(2, 3)))}
    study = {who: {item: data.draw(answer) for item in order} for who, order in orders.items()}
    rows, options = data.draw(st.sampled_from(EITHER_TASK + SLIDERS * (task == "slider")))(study)
    files, more = data.draw(saved(rows))
    bins = "item,label\n" + "".join(f"{item},{label}\n" for item in ITEMS[:count] for label in labels(size))
    options = {"task": task} | options | more
    assert understood(read(files, bins, **options).study) == study
    fewer = {name: value for name, value in options.items() if data.draw(st.booleans())}
    try:
        found = understood(read(files, bins, **fewer).study)
    except BadInput:
        return
    assert found == study
