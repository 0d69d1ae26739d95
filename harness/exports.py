"""Simulated raw exports, most of which cannot be read without options."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdprior.errors import BadInput
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.reading import read_study
from crowdprior.study.study import Study
from crowdprior.uploads import Upload


def magpie_export(file, seed):
    """Write 8 participants' sliders for two routes in two weathers, among other trials. The route is in `id`."""
    rng = np.random.default_rng(seed)
    rows = ["submission_id,age,trial_name,id,weather,response"]
    for who in range(101, 109):
        for route in ("ferry", "tram"):
            for weather, shape in (("calm", [80, 40, 10]), ("storm", [10, 40, 80])):
                for trial in ("practice", "sliders"):
                    ratings = "|".join(map(str, shape + rng.integers(0, 20, 3)))
                    rows.append(f"{who},{who - 70},{trial},{route},{weather},{ratings}")
    file.write_text("\n".join(rows))
    file.with_name("bins.csv").write_text("label\n0-10\n10-20\n20-30\n")
    return file


# Random raw exports, each with the study that it holds.

ROUTES = ["ferry", "tram", "bus", "bike", "train", "taxi"]
LABELS = ["0-10", "10-20", "20-30", "30-40", "40-50"]
COLOURS = ["red", "green", "blue", "grey"]


class Export(NamedTuple):
    """The files by name, and the right reading as a row for each answer, with a list of ratings for sliders."""

    tool: str
    files: dict[str, str]
    task: str
    answers: pd.DataFrame


def random_export(seed: int) -> Export:
    """Simulate a study, and write it as one of the tools would, under names that a lab might choose."""
    rng = np.random.default_rng(seed)
    tool = list(TOOLS)[seed % len(TOOLS)]
    write, tasks, has_trial_rows = TOOLS[tool]
    task = str(rng.choice(tasks))
    with_weather = has_trial_rows and rng.random() < 0.5
    answers = _simulate(rng, task, with_weather)
    return Export(tool, write(answers, task, rng), task, answers)


def _simulate(rng, task, with_weather):
    """Each person has a bias of their own, and meets a route in both weathers, or in one by a Latin square."""
    routes = ROUTES[: rng.integers(3, 7)]
    typical = dict(zip(routes, rng.permutation(np.linspace(-1, 1, len(routes))), strict=True))
    sees_both = rng.random() < 0.5
    rows = []
    for person in range(rng.integers(16, 40)):
        bias = rng.normal(0, 0.25)
        cells = []
        for number, route in enumerate(routes):
            weathers = ["calm", "storm"] if sees_both else [["calm", "storm"][(person + number) % 2]]
            cells += [(route, weather) for weather in (weathers if with_weather else [""])]
        for trial, cell in enumerate(rng.permutation(len(cells)), 1):
            route, weather = cells[cell]
            belief = typical[route] + {"calm": -0.5, "storm": 0.5, "": 0}[weather] + bias + rng.normal(0, 0.35)
            rows.append((person, trial, route, weather, _answer(belief, task, rng)))
    return pd.DataFrame(rows, columns=["person", "trial", "route", "weather", "answer"])


def _answer(belief, task, rng):
    if task == "number":
        return round(60 * np.exp(belief / 2))
    if task == "probability":
        return round(1 / (1 + np.exp(-belief)), 2)
    if task == "choice":
        return COLOURS[int(np.clip(2 + 1.5 * belief, 0, 3))]
    ratings = 90 * np.exp(-((np.arange(len(LABELS)) - 2 - belief) ** 2) / 2) + rng.integers(1, 10, len(LABELS))
    return ratings.astype(int).tolist()


def _trials(answers, rng, participant, item):
    """A row per trial, with the columns that make no difference, which every export has some of."""
    people = answers["person"].to_numpy()
    count = people.max() + 1
    table = {participant: [f"s{person + 101}" for person in people]} if participant else {}
    table[item] = answers["route"]
    if answers["weather"].any():
        table[str(rng.choice(["weather", "context", "sky"]))] = answers["weather"]
    others = {
        "rt": rng.integers(900, 9000, len(people)),
        str(rng.choice(["trial_index", "order", "slide_number"])): answers["trial"],
        "age": rng.integers(18, 70, count)[people],
        "gender": rng.choice(["female", "male"], count)[people],
        "browser": rng.choice(["Chrome", "Firefox", "Safari"], count)[people],
        "side": rng.choice(["left", "right"], len(people)),
        "speaker": rng.choice(["Ann", "Bo", "Cy", "Di"], len(people)),
        "list": people % 2 + 1,
        "block": np.where(answers["trial"] <= answers["trial"].max() / 2, "first", "second"),
    }
    return pd.DataFrame(table | {name: cells for name, cells in others.items() if rng.random() < 0.6})


def _csv(table, separator=","):
    return table.to_csv(index=False, sep=separator)


def _tidy(answers, task, rng):
    participant = rng.choice(["subject", "workerid", "user_id", "ppt", "code"])
    table = _trials(answers, rng, str(participant), str(rng.choice(["item", "route", "stim"])))
    if task != "slider":
        table[str(rng.choice(["response", "minutes", "resp_value", "judgment"]))] = answers["answer"]
    elif rng.random() < 0.5:
        table[LABELS] = answers["answer"].tolist()
    else:
        table[str(rng.choice(["bin", "range"]))] = [LABELS] * len(table)
        table["rating"] = answers["answer"]
        table = table.explode(list(table.columns[-2:]))
    return {"data.csv": _csv(table, str(rng.choice([",", ";", "\t"])))}


def _jspsych(answers, task, rng):
    table = _trials(answers, rng, str(rng.choice(["subject_id", "PROLIFIC_PID"])), str(rng.choice(["item", "route"])))
    forms = [
        dict(zip(["s1", "s2", "s3", "s4", "s5"], answer, strict=True)) if task == "slider" else {"Q0": str(answer)}
        for answer in answers["answer"]
    ]
    table = table.assign(trial_type="survey-html-form", response=list(map(json.dumps, forms)))
    instructions = table.iloc[:, :1].drop_duplicates().assign(trial_type="html-button-response", response=0)
    table = pd.concat([instructions, table]).sort_values(table.columns[0], kind="stable")
    return {"jspsych.csv": _csv(table.convert_dtypes())}


def _psychopy(answers, task, rng):
    table = _trials(answers, rng, "", str(rng.choice(["item", "route"])))
    table["trials.thisN"] = answers["trial"] - 1
    table["slider.started"] = answers["trial"] * 7.5 + rng.random(len(table))
    table["slider.response"] = answers["answer"]
    table["slider.rt"] = rng.uniform(1, 9, len(table)).round(3)
    table["participant"] = answers["person"] + 1 if rng.random() < 0.5 else ""
    table = table.assign(session="001", expName="routes", frameRate=59.9)
    return {f"routes_{person}.csv": _csv(own) for person, own in table.groupby(answers["person"])}


def _events(table, answers, kind, value, kinds):
    """Three rows for each trial, of which the second has the answer."""
    start, answer, end = kinds
    events = [
        table.assign(**{kind: start[0], value: start[1]}),
        table.assign(**{kind: answer, value: answers["answer"].astype(str)}),
        table.assign(**{kind: end[0], value: end[1]}),
    ]
    return pd.concat(events).sort_index(kind="stable")


def _gorilla(answers, task, rng):
    table = _trials(answers, rng, "Participant Private ID", "route")
    start = ("response_slider_initValue", "0.5" if task == "probability" else "50")
    table = _events(
        table, answers, "Zone Type", "Response", [start, "response_slider_endValue", ("continue_button", "")]
    )
    table.insert(0, "Event Index", range(1, len(table) + 1))
    return {"task.csv": _csv(table.assign(**{"Experiment ID": 4711})) + "END OF FILE\n"}


def _pcibex(answers, task, rng):
    table = _trials(answers, rng, "MD5 hash of participant's IP address", "route")
    table = _events(table, answers, "Parameter", "Value", [("_Trial_", "Start"), "Choice", ("_Trial_", "End")])
    comments = [f"# {number}. {name}.\n" for number, name in enumerate(table.columns, 1)]
    rows = table.to_csv(index=False, header=False)
    return {"results.csv": "".join(["#\n# Columns below this comment are as follows:\n", *comments, rows])}


def _rounds(answers, task, rng):
    """A row per person and a group of columns per round, as oTree and MTurk write them."""
    participant, group = [("participant.code", "app.{}.player.{}"), ("WorkerId", "Answer.{}.{}")][rng.integers(2)]
    table = _trials(answers, rng, participant, "route").assign(guess=answers["answer"], round=answers["trial"])
    table = table.drop(columns=["age", "gender", "browser", "list"], errors="ignore")
    wide = table.pivot(index=participant, columns="round").sort_index(axis=1, level=1, sort_remaining=False)
    wide.columns = [group.format(number, name) for name, number in wide.columns]
    return {"wide.csv": _csv(wide.reset_index())}


def _questions(answers, task, single, slider):
    """A row per person, with a column for each route, or for each of its sliders. The templates head them."""
    wide = answers.pivot(index="person", columns="route", values="answer")
    if task != "slider":
        return wide.rename(columns=single.format).reset_index(drop=True)
    columns = {}
    for route, ratings in wide.items():
        for number, label in enumerate(LABELS):
            columns[slider.format(route=route, number=number + 1, label=label)] = [own[number] for own in ratings]
    return pd.DataFrame(columns)


def _qualtrics(answers, task, rng):
    table = _questions(answers, task, "{}", "{route}_{number}")
    captions = list(_questions(answers, task, "Your answer for the {}?", "How long is the {route}? - {label}").columns)
    count = len(table)
    about = {"Status": 0, "Progress": 100, "Duration (in seconds)": rng.integers(99, 999, count)}
    about |= {"ResponseId": [f"R_{number}" for number in range(count)], "age": rng.integers(18, 70, count)}
    table = pd.concat([pd.DataFrame(about), table], axis=1)
    captions = ["Response Type", "Progress", "Duration (in seconds)", "Response ID", "How old are you?", *captions]
    preview = table[:1].assign(Status=1, ResponseId="R_preview")
    return {"survey.csv": _csv(pd.concat([pd.DataFrame([captions], columns=table.columns), preview, table]))}


def _google_forms(answers, task, rng):
    table = _questions(answers, task, "What do you expect of the {}?", "How long is the {route}? [{label}]")
    table.insert(0, "Timestamp", [f"1/1/2030 10:{minute:02}:00" for minute in range(len(table))])
    table["What is your age?"] = rng.integers(18, 70, len(table))
    table["Your gender"] = rng.choice(["Female", "Male", "Other"], len(table))
    return {"form.csv": _csv(table)}


def _limesurvey(answers, task, rng):
    table = _questions(answers, task, "{}", "{route}[SQ00{number}]")
    about = {
        "id": range(1, len(table) + 1),
        "lastpage": 3,
        "startlanguage": "en",
        "seed": rng.integers(1e9, size=len(table)),
    }
    table = pd.concat([pd.DataFrame(about), table], axis=1)
    return {"results-survey.csv": _csv(table.assign(interviewtime=rng.uniform(60, 600, len(table)).round(2)))}


def _sosci(answers, task, rng):
    table = _questions(answers, task, "{}", "{route}_0{number}")
    about = {"CASE": range(11, len(table) + 11), "SERIAL": "", "QUESTNNR": "base", "MODE": "interview"}
    table = pd.concat([pd.DataFrame(about), table], axis=1)
    table = table.assign(TIME001=rng.integers(9, 99, len(table)), FINISHED=1, LASTPAGE=4, MISSING=0)
    return {"data_routes.tsv": _csv(pd.concat([table[:1].assign(CASE=3, MODE="debug"), table]), "\t")}


_SINGLE = ["number", "probability"]
# Each tool's writer, the tasks that it is used for, and whether it logs trials, which may then have a second factor.
TOOLS = {
    "tidy": (_tidy, [*_SINGLE, "slider", "choice"], True),
    "jsPsych": (_jspsych, [*_SINGLE, "slider", "choice"], True),
    "PsychoPy": (_psychopy, _SINGLE, True),
    "Gorilla": (_gorilla, _SINGLE, True),
    "PCIbex": (_pcibex, _SINGLE, True),
    "rounds": (_rounds, _SINGLE, True),
    "Qualtrics": (_qualtrics, [*_SINGLE, "slider"], False),
    "Google Forms": (_google_forms, [*_SINGLE, "slider"], False),
    "LimeSurvey": (_limesurvey, [*_SINGLE, "slider"], False),
    "SoSci": (_sosci, [*_SINGLE, "slider"], False),
}


def is_right(study: Study, export: Export) -> bool:
    """Tell whether a study has the export's answers, with the same ones sharing an item and sharing a participant."""
    if study.tasks != [export.task]:
        return False
    rows = []
    for item in study.items:
        answers = item.answers[export.task]
        if export.task == "choice":
            given = [item.scale.bins[bin].label for bin in answers.bin]
        else:
            given = answers.ratings.tolist() if export.task == "slider" else answers.value.tolist()
        rows += zip(answers.participant.tolist(), [item.name] * len(given), given, strict=True)
    answers = export.answers
    truth = list(zip(answers["person"], answers["route"] + answers["weather"], answers["answer"], strict=True))
    return all(_grouped(rows, by) == _grouped(truth, by) for by in (0, 1))


def _grouped(rows, by):
    answers_of = {}
    for row in rows:
        answers_of.setdefault(row[by], []).append(row[2])
    return sorted(map(sorted, answers_of.values()))


def follow_advice(export: Export, options: dict[str, str]) -> list[bool | None]:
    """Follow every fix. Give each end, the first advice's first: whether it is the right study, or None if refused."""
    uploads = [Upload(name, text.encode()) for name, text in export.files.items()]
    try:
        return [is_right(read_study(uploads, None, ReadOptions(**options)).study, export)]
    except BadInput as refusal:
        fixes = next((fault.fixes for fault in refusal.faults if fault.fixes), [])
    return [end for fix in fixes for end in follow_advice(export, options | fix)] or [None]
