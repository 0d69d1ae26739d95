"""From files to priors in the caller's own process, with no service."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from crowdprior.errors import FitFailed
from crowdprior.fitting import fit as fitting
from crowdprior.fitting.chains import SamplingFailed
from crowdprior.fitting.checks.criticism import Criticism
from crowdprior.fitting.request import FitChoices, fit_id, now, request_for
from crowdprior.fitting.shapes import Fit
from crowdprior.priors import bundle
from crowdprior.priors.priors import Priors
from crowdprior.priors.queries import checked
from crowdprior.progress import progress_bar
from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
from crowdprior.readers.reading import read_study
from crowdprior.readers.summary import Dataset, Reading
from crowdprior.uploads import StudyFile, StudyFiles, participant_ids, study_files


class Fitted(Priors):
    """Priors with the `fit` and the `dataset` as the service gives them. Checks are worked out on first use."""

    def __init__(self, result: fitting.Result, dataset: Dataset) -> None:
        super().__init__(result.priors.served, result.priors.fetch, result.priors.source)
        self._result, self.dataset = result, dataset
        self.fit: Fit = {
            "id": self.source,
            **result.request,
            "created": now(),
            "state": "succeeded",
            "progress": 1.0,
            "attempts": 1,
            **result.outcome,
            "checks": "ready",
            "published": [],
            "error": None,
        }

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *(f"Note: {note}" for note in self.fit["notes"])])

    @cached_property
    def criticism(self) -> Criticism:
        return self._result.criticise()

    def bundle(self) -> bytes:
        return bundle.write(self, self._result.packed.__getitem__, self.fit)

    def report(self) -> bytes:
        """Draw the report, one self-contained HTML file."""
        from crowdprior.report.report import report

        return report(self.fit, self, self.criticism.checks, self.criticism.curves).encode()


def read(
    responses: StudyFiles, bins: "StudyFile | None" = None, *, participants: "StudyFile | None" = None, **options: Any
) -> Reading:
    """Read a study from paths or DataFrames."""
    files = study_files(responses, bins, participants)
    answers, single = [upload for field, upload in files if field == "responses"], dict(files)
    steering = ReadOptions(**checked(ReadOptionsSchema, options))
    return read_study(answers, single.get("bins"), steering, single.get("participants"))


def fit(
    responses: StudyFiles,
    bins: "StudyFile | None" = None,
    *,
    model: str | None = None,
    seed: int | None = None,
    exclude: Iterable[Any] = (),
    settings: Mapping[str, Any] | None = None,
    progress: bool = True,
    **options: Any,
) -> Fitted:
    """Fit a study and give its priors. Further keywords say how to read the files, such as where or participants."""
    choices = checked(
        FitChoices, {"model": model, "seed": seed, "exclude": participant_ids(exclude), "settings": settings}
    )
    reading = read(responses, bins, **options)
    request = request_for(reading.study, reading.dataset_id, choices, reading.notes)
    try:
        with progress_bar(progress) as show:
            result = fitting.fit(reading.study, fit_id(request), request, show)
    except SamplingFailed as error:
        raise FitFailed({"id": fit_id(request), "error": str(error), "diagnostics": error.diagnostics}) from error
    return Fitted(result, reading.describe())
