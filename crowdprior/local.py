"""From files to priors in the caller's own process: what the API and a worker do between them."""

from functools import cached_property
from typing import Any

from crowdprior.errors import FitFailed
from crowdprior.fitting import fit as fitting
from crowdprior.fitting.chains import SamplingFailed
from crowdprior.fitting.checks.criticism import Criticism
from crowdprior.fitting.request import FitChoices, now
from crowdprior.fitting.shapes import Outcome, Request
from crowdprior.fitting.uploaded import request_for_upload
from crowdprior.flags.roster import roster_of
from crowdprior.keywords import StudyFile, StudyFiles
from crowdprior.priors.bundling import write_bundle
from crowdprior.priors.direct import DirectAnswers, Roster
from crowdprior.priors.origin import Json, Origin
from crowdprior.priors.priors import Priors
from crowdprior.priors.queries import checked, split_off
from crowdprior.progress import progress_bar
from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.reading import read_study
from crowdprior.readers.summary import Dataset, Reading
from crowdprior.shapes import ServedPrior
from crowdprior.study.direct import answers_behind
from crowdprior.uploads import Upload, study_fields, study_files


class ThisProcess(Origin):
    """A fit that was just made here. Its checks are worked out on first use."""

    has_answers = True

    def __init__(self, result: fitting.Result, dataset: Dataset) -> None:
        self.result = result
        self.understood = dataset
        self.record = _record(result.request, state="succeeded", progress=1.0, checks="ready", **result.outcome)
        self.items = {item.name: item for item in result.sampled.program.study.items}
        self.notes = result.outcome["notes"]

    @cached_property
    def criticism(self) -> Criticism:
        return self.result.criticise(self.understood.get("response_times"))

    def packed_draws(self, item: str) -> bytes:
        return self.result.packed[item]

    def item_names(self) -> list[str]:
        return list(self.items)

    def direct_answers(self, prior: ServedPrior) -> DirectAnswers:
        return answers_behind(prior, self.items[prior["item"]])

    def roster(self) -> Roster:
        return roster_of(self.result.whole, self.items.values(), self.understood.get("response_times"))

    def fit(self) -> Json:
        return self.record

    def dataset(self) -> Json:
        return dict(self.understood)

    def checks(self) -> Json:
        return dict(self.criticism.checks)

    def bundle(self) -> bytes:
        return write_bundle(self.result.priors.served, self)

    def report(self) -> bytes:
        from crowdprior.report.report import report

        return report(self.record, self.result.priors, self.criticism.checks, self.criticism.curves).encode()


def read(
    responses: StudyFiles, bins: StudyFile | None = None, *, participants: StudyFile | None = None, **options: Any
) -> Reading:
    """Read a study from paths or DataFrames."""
    return _read_files(study_files(responses, bins, participants), study_fields(options))


def dry_run(files: list[tuple[str, Upload]], fields: dict[str, Any]) -> Dataset:
    """Make every check that `fit_files` makes before it fits, and say how the study was understood."""
    reading, _ = read_and_check(files, fields)
    return reading.describe()


def fit_files(files: list[tuple[str, Upload]], fields: dict[str, Any], progress: bool) -> Priors:
    """Read a study and fit it. `fields` has a fit's choices and the reading options."""
    reading, request = read_and_check(files, fields)
    try:
        with progress_bar(progress) as show:
            result = fitting.fit(reading.study, request, show)
    except SamplingFailed as error:
        raise FitFailed(_record(request, state="failed", error=str(error), diagnostics=error.diagnostics)) from error
    return Priors(result.priors.served, ThisProcess(result, reading.describe()), result.priors.source)


def read_and_check(files: list[tuple[str, Upload]], fields: dict[str, Any]) -> tuple[Reading, Request]:
    """Read a study, and make the request for its fit."""
    choices, options = split_off(FitChoices, fields)
    reading = _read_files(files, options)
    return reading, request_for_upload(reading, choices)


def _read_files(files: list[tuple[str, Upload]], options: dict[str, Any]) -> Reading:
    responses = [upload for field, upload in files if field == "responses"]
    by_field = dict(files)
    reading_options = ReadOptions(**checked(ReadOptionsSchema, options))
    return read_study(responses, by_field.get("bins"), reading_options, by_field.get("participants"))


def _record(request: Request, **ending: Any) -> Any:
    """Describe a fit as the service would. `ending` has the fields that say how it went."""
    unstarted = {"state": "queued", "progress": 0.0, "attempts": 1, **dict.fromkeys(Outcome.__annotations__)}
    unstarted |= {"notes": [], "checks": None, "published": [], "error": None}
    return {**request, "created": now(), **unstarted, **ending}
