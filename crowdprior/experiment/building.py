"""The site: our files, which are the same for every study, and design.js, which says what this one asks."""

import hashlib
import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import Template
from typing import Any

from crowdprior.experiment.attachments import Attachments
from crowdprior.experiment.items import AskedItem, read_items
from crowdprior.experiment.lists import plan_lists
from crowdprior.experiment.options import ExperimentOptions, is_address
from crowdprior.experiment.words import PLUGIN_FILE, default_words, site_file
from crowdprior.study.tasks import TASKS
from crowdprior.uploads import Upload

JSPSYCH_VERSION = "8.3.0"
JSPSYCH_FILE = "dist/index.browser.min.js"
JSPSYCH_ADDRESS = f"https://unpkg.com/jspsych@{JSPSYCH_VERSION}/{JSPSYCH_FILE}"
JSPSYCH_INTEGRITY = "sha384-PPMNzYQfqrWFhrOxhpwxXmKK+LDH//fBCLsvA/JIRHOfiuOcZ2j8wJhqo87V4R4B"
OWN_FILES = (PLUGIN_FILE, "trials.js", "sessions.js", "hosts.js", "run.js", "style.css")
PRACTICE_EDGES = [0, 2, 4, 6, 8, 10, 12, None]


@dataclass(frozen=True)
class Site:
    """An experiment's files by their paths, its design, and what the lab should check before it goes online."""

    files: dict[str, bytes]
    design: dict[str, Any]
    summary: list[str]


def build_site(items: Upload, words: Mapping[str, str], options: ExperimentOptions, attachments: Attachments) -> Site:
    """Make an experiment. `words` are the lab's, and have been checked."""
    all_words = default_words() | dict(words)
    asked, factors = read_items(items, options, attachments)
    design = _design(asked, factors, all_words, options)
    files = {
        "index.html": _index(all_words, options, attachments).encode(),
        "design.js": f"const DESIGN = {json.dumps(design, separators=(',', ':'))};\n".encode(),
        **{name: site_file(name).encode() for name in OWN_FILES},
    }
    return Site(files | attachments.in_site, design, _summary(design, options))


def _design(items: list[AskedItem], factors: list[str], words: dict[str, str], options: ExperimentOptions) -> dict:
    lists = plan_lists(items, factors, options)
    asked = {
        "items": [_trial_parameters(item) for item in items],
        "factors": factors,
        "pools": lists.pools,
        "lists": lists.count,
        "items_each": options.items_each,
        "pairs": options.pairs,
        "levels": sorted(options.levels),
    }
    # A stored session goes on if only texts or hosts have changed, and never on other items or bins.
    essentials = [(item.full_name, list(item.questions), item.scale.parameters) for item in items]
    return asked | {
        "id": hashlib.sha256(json.dumps(asked | {"items": essentials}).encode()).hexdigest()[:16],
        "attention_checks": options.attention_checks,
        "practice": {task: _practice(task, words) for task in TASKS},
        "names": [name.strip() for name in re.split("[,،、，\n]", words["names"]) if name.strip()],
        "words": words,
        "datapipe": options.datapipe,
        "datapipe_url": options.datapipe_url.rstrip("/"),
        "jatos": options.jatos,
        "completion": options.completion_address,
    }


def _trial_parameters(item: AskedItem) -> dict[str, Any]:
    parameters = {
        "item": item.name,
        "factors": item.factors,
        "context": item.context,
        "questions": item.questions,
        "picture": item.picture,
        "picture_text": item.picture_text,
        **item.scale.parameters,
    }
    return {name: value for name, value in parameters.items() if value not in (None, "", {})}


def _practice(task: str, words: dict[str, str]) -> dict[str, Any]:
    trial = {"item": "practice", "context": words["practice_context"]}
    if task == "probability":
        return trial | {"question": words["practice_event"]}
    return trial | {"question": words["practice_question"], "edges": PRACTICE_EDGES, "unit": words["practice_unit"]}


def _index(words: dict[str, str], options: ExperimentOptions, attachments: Attachments) -> str:
    script = f'<script src="{JSPSYCH_ADDRESS}" integrity="{JSPSYCH_INTEGRITY}" crossorigin="anonymous"></script>'
    if options.jspsych:
        source = options.jspsych if is_address(options.jspsych) else attachments.add_jspsych(options.jspsych)
        script = f'<script src="{html.escape(source)}"></script>'
    if options.jatos:
        script += '\n<script src="jatos.js"></script>'
    escaped = {key: html.escape(text) for key, text in words.items()}
    return Template(site_file("index.html")).substitute(escaped, libraries=script)


def _summary(design: dict[str, Any], options: ExperimentOptions) -> list[str]:
    items = design["items"]
    pool = design["pools"][0][: options.items_each]
    question_count = sum(len(items[index]["questions"]) for rows in pool for index in rows)
    tasks = [task for task in TASKS if any(task in item["questions"] for item in items)]
    lines = [
        f"Items: {len(items)}. Tasks: {', '.join(tasks)}. Factors: {', '.join(design['factors']) or 'none'}.",
        f"Questions for the first participant: {question_count}. Attention checks: {options.attention_checks}.",
    ]
    if design["lists"] > 1 and options.datapipe:
        lines.append(f"On DataPipe, turn on condition assignment, with {design['lists']} conditions.")
    elif design["lists"] > 1 and not options.jatos:
        lines.append(
            f"There are {design['lists']} lists. With no host to count people, each browser starts at a random one."
        )
    if options.jatos:
        lines.append("On JATOS, tick Allow reload in the component's properties.")
    elif not options.datapipe:
        lines.append("Each participant's file is saved on their own device. For a study online, use DataPipe or JATOS.")
    if design["words"]["consent"] == default_words()["consent"]:
        lines.append("The consent page has our general text. Replace it with your own.")
    return lines
