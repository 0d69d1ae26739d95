"""The sentences on who answered what, and on who and what was left out. They give counts, and never an id."""

from collections.abc import Iterator, Sequence

from crowdprior.priors.methods.described import DescribedFit, joined, span
from crowdprior.priors.origin import Json
from crowdprior.words import counted

TASK_PHRASES = {
    "slider": "rated how likely each bin is",
    "number": "gave a number",
    "comparison": "chose the likelier of two bins",
    "probability": "rated the probability of an event",
    "choice": "chose one of the bins",
    "quantile": "gave quantiles of their belief",
}
TASKS_OF_THE_PAPER = ("slider", "number", "comparison")
FLAG_PHRASES = {
    "random": "answers indistinguishable from random ones",
    "level": "sliders left level or at their default",
    "same_answer": "the same answer to everything",
    "outlier": "a number far beyond all others",
    "fast": "unusually fast answers",
}
# By the reading's note that counts them: what was counted, and what was wrong with it.
LEFT_OUT = {
    "Left out rows that don't meet where": ("row", "that did not meet our selection criteria"),
    "Left out previews, tests and spam": ("row", "marked as previews, tests or spam"),
    "Left out rows of participants with no group": ("row", "from participants with no group"),
    "Left out answers of participants with no group": ("value", "from participants with no group"),
    "Left out answers that are blank or missing": ("answer", "left blank"),
    "Left out answers that another file has too": ("value", "recorded twice"),
    "Left out slider answers that are blank": ("slider answer", "left blank"),
    "Left out slider answers with a blank slider": ("slider answer", "with a blank slider"),
    "Left out slider answers that are all zeros": ("slider answer", "with every slider at zero"),
    "Left out quantiles in answers that go backwards": ("quantile", "from answers that fell as the level rose"),
}
READ_AS_ZERO = "Blank sliders read as zero"
FAILED_REQUIRE = "Left out participants who don't meet require"


def study_sentences(fit: DescribedFit) -> Iterator[str]:
    yield _opening(fit)
    yield from _requirements(fit.record)
    yield from _exclusions(fit.record)
    yield from _answers_left_out(fit.record)
    yield _tasks(fit)
    if fit.count("items_without_bins"):
        yield f"The software chose the bins of {counted(fit.count('items_without_bins'), 'item')} from the answers."


def _opening(fit: DescribedFit) -> str:
    record = fit.record
    items = "one item" if len(fit.priors) == 1 else f"each of {len(fit.priors):,} items"
    bins = span([len(prior["bins"]) for prior in fit.priors])
    software = f"crowdprior {record['provenance']['versions']['crowdprior']}"
    model = f"model {record['model']}, version {record['model_version']}; seed {record['seed']}"
    return f"We estimated a prior over {bins} bins for {items} with {software} ({model}), from {_participants(fit)}."


def _participants(fit: DescribedFit) -> str:
    per_item = [prior["participants"] for prior in fit.priors]
    total = fit.count("participants")
    if not total:
        return f"the answers of {span(per_item)} participant{'s' if max(per_item) > 1 else ''} per item"
    everyone = f"the answers of {counted(total, 'participant')}"
    return everyone if min(per_item) == total else f"{everyone} ({span(per_item)} per item)"


def _requirements(record: Json) -> Iterator[str]:
    """Word the rules of `require`. Someone who failed two counts under both, and once in the total."""
    rules = _rules(record, "require")
    if not rules:
        return
    criteria = joined([f"{_quoted(rule['rule'])} ({_outcome(rule, 'failed')})" for rule in rules])
    failed = rules[0]["left_out"] if len(rules) == 1 else _noted_count(record, FAILED_REQUIRE)
    if failed:
        yield f"That count leaves out {counted(failed, 'participant')} who failed a requirement: {criteria}."
    else:
        yield f"No participant failed a requirement: {criteria}."


def _quoted(rule: str) -> str:
    # One that could name somebody is recorded in other words.
    return rule if rule.startswith("a rule on ") else f"“{rule}”"


def _exclusions(record: Json) -> Iterator[str]:
    """Word the exclusions by name and by flag. The record does not tell how far those overlap."""
    excluded = len(record["exclude"]) if "exclude" in record else record["participants_excluded"]
    rules = _rules(record, "exclude_flagged")
    flags = joined([f"{FLAG_PHRASES.get(rule['rule'], rule['rule'])} ({_outcome(rule, 'flagged')})" for rule in rules])
    sentence = f"We had excluded {counted(excluded, 'other participant')}"
    if excluded and not rules:
        yield f"{sentence}."
    elif any(rule["left_out"] == excluded > 0 for rule in rules):
        yield f"{sentence} after screening for {flags}."
    elif any(rule["left_out"] for rule in rules):
        yield f"{sentence}, including all who were flagged in screening for {flags}."
    elif excluded:
        yield f"{sentence}. Screening for {flags} excluded nobody else."
    elif rules:
        yield f"Screening for {flags} excluded nobody."


def _rules(record: Json, option: str) -> list[Json]:
    return [rule for rule in record.get("rules", []) if rule["option"] == option]


def _outcome(rule: Json, verb: str) -> str:
    outcome = f"{rule['left_out']:,} {verb}"
    return f"{outcome}, {rule['untested']:,} could not be tested" if rule["untested"] else outcome


def _answers_left_out(record: Json) -> Iterator[str]:
    parts = []
    for note, (noun, fault) in LEFT_OUT.items():
        count = _noted_count(record, note)
        if count:
            parts.append(f"{counted(count, noun)} {fault}")
    if parts:
        yield f"From the data files we dropped {joined(parts)}."
    zeros = _noted_count(record, READ_AS_ZERO)
    if zeros:
        yield f"We read {counted(zeros, 'blank slider')} as zero."


def _noted_count(record: Json, text: str) -> int:
    """Give the count with which one of the fit's notes ends, or 0 if it has no such note."""
    notes: Sequence[str] = record["notes"]
    for note in notes:
        beginning, _, count = note.rpartition(": ")
        if beginning == text:
            return int(count.removesuffix("."))
    return 0


def _tasks(fit: DescribedFit) -> str:
    tasks = [task for task in TASK_PHRASES if task in fit.tasks]
    doers = fit.record["counts"]["by_task"] if fit.count("participants") else {}
    # A fit that kept no counts may have had other people in each task.
    if not doers:
        sentence = f"Participants {joined([TASK_PHRASES[task] for task in tasks], 'or')}"
    elif set(doers.values()) == {fit.count("participants")}:
        sentence = f"Participants {joined([TASK_PHRASES[task] for task in tasks])}"
    else:
        sentence = f"Of the participants, {joined([f'{doers[task]:,} {TASK_PHRASES[task]}' for task in tasks])}"
    return f"{sentence} (cf. Franke et al., 2016)." if fit.tasks & set(TASKS_OF_THE_PAPER) else f"{sentence}."
