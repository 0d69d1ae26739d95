"""A bundle together with the study that it was fitted from, which has the answers and needs no second fit."""

from functools import cached_property
from typing import Any

from crowdprior.errors import BadInput
from crowdprior.fitting import fit as fitting
from crowdprior.fitting.request import kept_study
from crowdprior.fitting.shapes import Request
from crowdprior.flags.roster import roster_of
from crowdprior.local import ThisProcess, read_and_check
from crowdprior.priors.bundle import Bundle
from crowdprior.priors.direct import DirectAnswers, Roster
from crowdprior.priors.origin import Json
from crowdprior.priors.priors import BUNDLE, Priors
from crowdprior.readers.summary import Reading
from crowdprior.shapes import ServedPrior
from crowdprior.study.direct import answers_behind
from crowdprior.uploads import Upload


class BundleWithStudy(Bundle):
    has_answers = True

    def __init__(self, content: bytes, reading: Reading, request: Request) -> None:
        super().__init__(content, "The bundle")
        self.whole = reading.study
        self.request = request
        self.understood = reading.describe()
        self.items = {item.name: item for item in kept_study(self.whole, request).items}

    @cached_property
    def refitted(self) -> ThisProcess:
        """The checks need all of the model's parameters, and a bundle has only Q."""
        return ThisProcess(fitting.fit(self.whole, self.request, lambda share: None), self.understood)

    def direct_answers(self, prior: ServedPrior) -> DirectAnswers:
        return answers_behind(prior, self.items[prior["item"]])

    def roster(self) -> Roster:
        return roster_of(self.whole, self.items.values(), self.understood.get("response_times"))

    def dataset(self) -> Json:
        return dict(self.understood)

    def checks(self) -> Json:
        return self.refitted.checks()

    def report(self) -> bytes:
        return self.refitted.report()


def with_study(loaded: Priors, files: list[tuple[str, Upload]], fields: dict[str, Any]) -> Priors:
    """Give a bundle's priors their answers back. The files and fields must be those of its fit."""
    reading, request = read_and_check(files, fields)
    if request["id"] != loaded.source:
        raise BadInput(
            f"The bundle is of fit {loaded.source}, but these files and options make fit {request['id']}. Give those "
            "that it was fitted with, or fit the study again."
        )
    return Priors(loaded.served, BundleWithStudy(loaded.export(BUNDLE), reading, request), loaded.source)
