"""Whatever comes in, a reader gives a study that survives a round trip, or a refusal."""

import csv
import io
import os

import numpy as np
import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdprior.errors import BadInput, TooLarge
from crowdprior.readers.options import BINS_BY, COLUMN_OPTIONS, SCALES, ReadOptions
from crowdprior.readers.reading import read_json_study
from crowdprior.readers.summary import Dataset
from crowdprior.study.storage import dataset_id, to_bytes
from crowdprior.study.tasks import TASKS, Sliders
from crowdprior.study.writing import bins_csv, responses_csv
from tests.readers.files import BINS, INPUTS, OWN, id_of, read, sample
from tests.readers.test_cases import CASES, files_of
from tests.shapes import shaped

seeded = settings(max_examples=int(os.environ.get("EXAMPLES", 120)), derandomize=True, deadline=None, database=None)

TABLES = [sample(path.name) for path in sorted(INPUTS.glob("*.csv")) if path.name != "bins.csv"]
TABLES += [OWN + "a,watch,number,,,120\nb,watch,number,2,,\na,café,comparison,1,2,\n"]
COLUMNS = ["participant", "item", "task", "bin", "other_bin", "value", "trial", "condition", "bin1", "bin2", "label"]
ODD = ["", "0", "1", "2", "-1", "1,5", "1e308", "nan", "NA", "watch", "1|2", "[]", "{}", "[[1],2]", "=1", "<5", "'"]
words = st.sampled_from([*ODD, *TASKS, *COLUMNS])
cells = words | st.text(max_size=6)
options = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "bins_by": st.sampled_from(BINS_BY),
        "task": st.sampled_from(list(TASKS)),
        "blank_slider": st.sampled_from(["zero", "skip"]),
        "decimal": st.sampled_from(["point", "comma"]),
    },
)
options |= st.dictionaries(
    st.sampled_from(["item_name", "slider_columns", "bin_column", "value_column"]), cells | st.just("*"), max_size=2
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    rows = list(csv.reader(io.StringIO(text), delimiter=";" if ";" in text else ","))
    rows = rows[: draw(st.just(len(rows)) | st.integers(1, len(rows)))]
    for _ in range(draw(st.integers(0, 3))):
        first, column, cell = draw(st.integers(0, len(rows) - 1)), draw(st.integers(0, len(rows[0]) - 1)), draw(cells)
        for row in rows[first : first + draw(st.sampled_from([1, len(rows)]))]:
            row[column : column + 1] = [cell]
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def assert_read_or_refused(reader):
    try:
        reading = reader()
    except BadInput, TooLarge:
        return
    dataset = reading.study
    shaped(orjson.loads(orjson.dumps(reading.describe())), Dataset)
    assert all(np.isfinite(item[Sliders].given(item.scale)).all() for item in dataset.items)
    assert id_of(responses_csv(dataset), bins_csv(dataset)) == dataset_id(to_bytes(dataset))


@seeded
@given(st.lists(damaged(TABLES), min_size=1, max_size=2), st.sampled_from([BINS, None]), options)
def test_damaged_responses(files, bins, options):
    assert_read_or_refused(lambda: read({f"{at}.csv": text for at, text in enumerate(files)}, bins, **options))


references = words.filter(bool) | st.sampled_from(["#1", "#3,#2", "*", "*1,*2", "response.*", "Answer.*.item", "a.b"])
STEERING = dict.fromkeys(COLUMN_OPTIONS, references) | {
    "where": st.builds("{}={}".format, references, words),
    "rows": st.sampled_from(["1-", "2-4", "3-2", "0-1", "99-", "x"]),
    "ids": st.sampled_from(["shared", "per_file", "per_row"]),
    "task": st.sampled_from(list(TASKS)),
    "scale": st.sampled_from(SCALES),
    "repeats": st.just("true"),
    "missing": words,
    "bin_labels": words,
    "bin_edges": words | st.just("0:30:10"),
}


@seeded
@given(st.data(), st.sampled_from([name for name, case in CASES.items() if "options" in case]))
def test_damaged_cases_with_any_options(data, name):
    files, bins, _ = files_of(name)
    files = {
        file: data.draw(damaged([text.decode()])) if file == "responses.csv" else text for file, text in files.items()
    }
    more = {
        option: data.draw(STEERING[option])
        for option in data.draw(st.lists(st.sampled_from(list(STEERING)), max_size=2))
    }
    bins = data.draw(st.sampled_from([bins, None]))
    assert_read_or_refused(lambda: read(files, bins, **CASES[name]["options"] | more))


@seeded
@given(st.sampled_from(TABLES), damaged([BINS]))
def test_damaged_bins(responses, bins):
    assert_read_or_refused(lambda: read(responses, bins))


@seeded
@given(st.sampled_from([*TABLES, sample("jspsych.json")]), st.data())
def test_damaged_bytes(text, data):
    content = text.encode()
    start = data.draw(st.integers(0, len(content)))
    inserted = data.draw(st.binary(max_size=4) | st.text('",;\r\n\t{[ ', max_size=6).map(str.encode))
    content = content[:start] + inserted + content[start + data.draw(st.sampled_from([0, 1, 9, 9999])) :]
    assert_read_or_refused(lambda: read(content))


scalars = st.none() | st.booleans() | st.integers(-1, 5) | st.floats(allow_nan=False, allow_infinity=False) | cells
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3))
rows = st.fixed_dictionaries({"participant": words, "item": words}, optional=dict.fromkeys(COLUMNS[2:], anything))


@seeded
@given(anything | st.lists(rows, max_size=3), st.none() | anything)
def test_any_json(responses, bins):
    assert_read_or_refused(lambda: read_json_study(responses, bins, ReadOptions()))


@seeded
@given(st.data(), st.integers(2, 12), st.integers(1, 3))
def test_every_layout_keeps_each_rating_with_its_bin(data, bins, people):
    answers = st.lists(st.floats(0.001, 1000), min_size=bins, max_size=bins)
    ratings = data.draw(st.lists(answers, min_size=people, max_size=people))
    order = data.draw(st.permutations(range(bins)))
    labels = [f"{10 * bin}-{10 * bin + 9}" for bin in range(bins)]
    names = data.draw(st.sampled_from([range(bins), range(1, bins + 1), labels, range(5, 10 * bins, 10)]))
    people = list(enumerate(ratings))
    layouts = [
        [["id", "item", "bin", "rating"]] + [[who, "x", names[b], row[b]] for b in order for who, row in people],
        [["id", "item", *(names[b] for b in order)]] + [[who, "x", *(row[b] for b in order)] for who, row in people],
        [["id", "item", "response"]] + [[who, "x", "|".join(map(str, row))] for who, row in people],
    ]
    text = "\n".join(",".join(map(str, row)) for row in data.draw(st.sampled_from(layouts)))
    assert read(text, "\n".join(["label", *labels])).study.items[0][Sliders].ratings.tolist() == ratings
