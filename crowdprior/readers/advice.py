"""Advice that was tried. Each fix is followed through any further refusals, and offered with what it gives."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from crowdprior.errors import Fault
from crowdprior.readers.columns import usual_names
from crowdprior.readers.explaining import is_plausible
from crowdprior.readers.findings import FaultGroup, Findings, Unread, refusal_of
from crowdprior.readers.names import keyword
from crowdprior.readers.options import ReadOptions, joined, split
from crowdprior.readers.pipeline import read_tables
from crowdprior.readers.sources import Tables
from crowdprior.readers.summary import Reading
from crowdprior.readers.trials import Fix, Trial, Trials
from crowdprior.words import counted

FIXES_OFFERED = 6
MOST_STEPS = 7
# Differences in BIC that count as none, and as strong evidence.
SLIGHT = 2
STRONG = 6
# Fixes that only choose the items, or only the answers, are rivals that the answers can decide between.
_CHOOSE_ITEMS = {"item_column", "item_name", "condition_column"}
_CHOOSE_ANSWERS = {"value_column", "where"}


class Route(NamedTuple):
    """A fix with all the further ones that it needed, the faults that those settled, and how the reading then ended."""

    fix: Fix
    settled: list[Fault]
    end: Trial


class Step(NamedTuple):
    """One of a fault's own fixes, and the first route that goes on from it."""

    fix: Fix
    route: Route


def advised(tables_under: Callable[[ReadOptions], Tables], options: ReadOptions) -> Reading:
    """Read a study, or refuse it with only such fixes as get it further."""
    trials = Trials(tables_under, options)
    try:
        return read_tables(trials.whole_tables(options), options, Findings())
    except Unread as unread:
        groups = unread.groups
    trials.faults = [group.first[0] for group in groups]
    raise refusal_of([_with_advice(group, trials) for group in groups])


def _with_advice(group: FaultGroup, trials: Trials) -> FaultGroup:
    fault = group.first[0]
    routes = _confirmed(_routes(trials, {}, [fault]), fault, trials)
    # The causes that the best fix settles on its way are told too, each without its own advice.
    further = [other for route in routes[:1] for other in route.settled[1:] if other not in trials.faults]
    also = "".join(f". Also, {_briefly(other)}" for other in further)
    fixes = [route.fix for route in routes]
    outcomes = [_outcome(route.end) for route in routes]
    advised_faults = [replace(each, cause=each.cause + also, fixes=fixes, outcomes=outcomes) for each in group.first]
    return FaultGroup(group.count, advised_faults)


def _routes(trials: Trials, so_far: Fix, faults: list[Fault]) -> list[Route]:
    """Give the ways past the last of these faults, the best first. Only the best is followed in all its branches."""
    steps = []
    for fix in faults[-1].fixes:
        route = _first_route(trials, so_far | fix, faults)
        if route:
            steps.append(Step(fix, _without_spare_factors(route, trials)))
    steps = _ranked(steps)
    if not steps:
        return []
    best, *others = steps
    branches = [best.route]
    if len(best.route.settled) > len(faults):
        next_fault = best.route.settled[len(faults)]
        branches = _routes(trials, so_far | best.fix, [*faults, next_fault]) or branches
    return _distinct([branches[0], *(step.route for step in others), *branches[1:]])


def _first_route(trials: Trials, fix: Fix, faults: list[Fault]) -> Route | None:
    """Follow a fix, and at each further refusal the first one that leads to a study."""
    trial = trials.on_sample(fix)
    if trial is None or not _gets_past(trial, faults):
        return None
    dead_ends = [Route(fix, faults, trial)]
    mendable = [group.first[0] for group in trial.faults if group.first[0].fixes]
    if mendable and len(faults) < MOST_STEPS:
        for further in mendable[0].fixes:
            route = _first_route(trials, fix | further, [*faults, mendable[0]])
            if route and route.end.reading:
                return route
            dead_ends += [route] if route else []
    return max(dead_ends, key=lambda route: (route.end.stages, len(route.settled)))


def _without_spare_factors(route: Route, trials: Trials) -> Route:
    """Drop each factor that advice added on the way, if the study then still reads and no strong evidence is lost."""
    given = split(trials.options.item_column)
    for factor in split(route.fix.get("item_column")):
        others = [other for other in split(route.fix["item_column"]) if other != factor]
        is_the_item = factor in given or keyword(factor) in usual_names("item")
        if not others or is_the_item or not route.end.reading:
            continue
        simpler = route.fix | {"item_column": joined(others)}
        trial = trials.on_sample(simpler)
        if trial and trial.reading and trial.evidence > route.end.evidence - STRONG:
            route = Route(simpler, route.settled, trial)
    return route


def _gets_past(trial: Trial, faults: list[Fault]) -> bool:
    causes = {(fault.cause, fault.file) for fault in faults}
    return not any((group.first[0].cause, group.first[0].file) in causes for group in trial.faults)


def _ranked(steps: list[Step]) -> list[Step]:
    """Keep the steps that lead to a study, or else those that get furthest."""
    reading = [step for step in steps if step.route.end.reading]
    if not reading:
        furthest = max((_progress(step.route.end) for step in steps), default=None)
        return [step for step in steps if _progress(step.route.end) == furthest]
    steps = [step for step in steps if _is_plausible(step)] or reading
    steps = [step for step in steps if not _needs_patching(step)] or steps
    steps = _by_evidence(steps, _CHOOSE_ITEMS, least=lambda best: best - STRONG)
    steps = _by_evidence(steps, _CHOOSE_ANSWERS, least=lambda best: best / 3 if best > STRONG else -float("inf"))
    return _without_pooling(steps)


def _is_plausible(step: Step) -> bool:
    reading = step.route.end.reading
    chooses_columns = step.fix.keys() <= _CHOOSE_ITEMS | _CHOOSE_ANSWERS
    return reading is not None and (not chooses_columns or is_plausible(reading.study))


def _needs_patching(step: Step) -> bool:
    """Tell whether a choice of columns left answers pooled, which a later fix took for repeats or for conditions."""
    added = step.route.fix.keys() - step.fix.keys()
    return bool(added & {"repeats", "condition_column"})


def _progress(trial: Trial) -> tuple[int, int]:
    return trial.stages, -sum(group.count for group in trial.faults)


def _by_evidence(steps: list[Step], options: set[str], least: Callable[[float], float]) -> list[Step]:
    """Among the steps that set only these options, put first those that explain the answers best, and drop the poor."""
    rivals = [step for step in steps if step.fix.keys() <= options]
    if len(rivals) < 2:
        return steps
    best = max(step.route.end.evidence for step in rivals)
    # Where one item will do, several must earn their place.
    one_will_do = any("item_name" in step.fix for step in rivals)
    floor = max(least(best), 0) if one_will_do else least(best)
    kept = [step for step in rivals if step.route.end.evidence >= floor]
    kept.sort(key=lambda step: (-min(step.route.end.evidence, best - SLIGHT), len(step.route.settled)))
    first = steps.index(rivals[0])
    return steps[:first] + kept + [step for step in steps[first:] if step not in rivals]


def _without_pooling(steps: list[Step]) -> list[Step]:
    """Don't advise taking answers for repeats where a factor clearly tells them apart."""
    with_factors = [step.route.end.evidence for step in steps if step.fix.keys() <= _CHOOSE_ITEMS]
    least = max(with_factors, default=-float("inf")) - STRONG
    return [step for step in steps if "repeats" not in step.fix or step.route.end.evidence >= least]


def _distinct(routes: list[Route]) -> list[Route]:
    """Keep the first of the routes that end in the same study."""
    first_with: dict[object, Route] = {}
    studies = set()
    for route in routes:
        reading = route.end.reading
        factors = frozenset(split(route.fix.get("item_column")))
        # The order of the factors only changes the items' names.
        options = frozenset((route.fix | {"item_column": ""}).items())
        if not reading or reading.dataset_id not in studies:
            first_with.setdefault((factors, options), route)
        studies.add(reading.dataset_id if reading else "")
    return list(first_with.values())[:FIXES_OFFERED]


def _confirmed(routes: Sequence[Route], fault: Fault, trials: Trials) -> list[Route]:
    """Try on the whole study, as far as the budget goes, what was only tried on a sample."""
    sample_misleads = not routes and any(tables is not trials.tables[key] for key, tables in trials.sampled.items())
    if sample_misleads and fault.fixes and trials.can_try_whole(fault.fixes[0]):
        routes = [Route(fault.fixes[0], [fault], Trial(on_sample=True))]
    confirmed = []
    for route in routes:
        end: Trial | None = route.end
        if route.end.on_sample and trials.can_try_whole(route.fix):
            end = trials.on_whole(route.fix)
        if end and _gets_past(end, route.settled):
            confirmed.append(route._replace(end=end))
    return [route for route in confirmed if route.end.reading] or confirmed


def _outcome(trial: Trial) -> str:
    if trial.reading is None:
        return f"gets further, to: {_briefly(trial.faults[0].first[0])}"
    study = trial.reading.study
    outcome = f"{counted(len(study.items), 'item')}, {counted(len(study.participants), 'participant')}"
    if trial.reading.gone:
        outcome += f", {len(trial.reading.gone):,} left out"
    return f"{outcome} in a sample of the rows" if trial.on_sample else outcome


def _briefly(fault: Fault) -> str:
    """Give a fault's cause with its row, and without the advice or the list of columns that it ends in."""
    cause, _, _ = fault.cause.partition("; ")
    cause = cause.partition(" is among ")[0] + " is known" if " is among " in cause else cause
    return f"in row {fault.row}, {cause}" if fault.row else cause
