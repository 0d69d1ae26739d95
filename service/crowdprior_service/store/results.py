"""What a finished fit serves: its priors and checks as ready JSON, and its draws of Q."""

import zlib
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import Any

import orjson

from crowdprior.errors import Conflict, NoSuchItem, Refused
from crowdprior.fitting.checks.criticism import Criticism
from crowdprior.fitting.fit import Result
from crowdprior.fitting.request import kept_study
from crowdprior.flags.roster import roster_of
from crowdprior.priors.bundling import write_bundle
from crowdprior.priors.direct import DirectAnswers, Roster
from crowdprior.priors.individuals.tables import csv_blocks
from crowdprior.priors.item import FittedItem
from crowdprior.priors.origin import Json, Origin
from crowdprior.priors.priors import Priors
from crowdprior.shapes import ServedPrior
from crowdprior.study.direct import answers_behind
from crowdprior.study.study import Item, Study
from crowdprior_service.store import keys
from crowdprior_service.store.datasets import Datasets
from crowdprior_service.store.fits import Fits
from crowdprior_service.store.keys import Connection

# Never to a deleted fit, which this would bring back in part.
KEEP = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2]) end"
_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def result_fields(result: Result) -> dict[str, bytes]:
    """Give what is stored of a fit's priors, by field."""
    return {
        "priors": _json({"items": result.priors.served}),
        **{f"prior:{item}": _json(prior) for item, prior in result.priors.served.items()},
        **{f"draws:{item}": content for item, content in result.packed.items()},
    }


def criticism_fields(criticism: Criticism) -> dict[str, bytes]:
    """Give what is stored of a fit's checks, by field."""
    # Beliefs are as large as the study itself, several times over, and seldom read.
    fit_id = criticism.checks["fit"]
    packed = {f"beliefs:{each.item.name}": zlib.compress(_json(each.describe(fit_id)), 1) for each in criticism.beliefs}
    # They are stored in this order, so whoever finds the checks finds the rest.
    return {**packed, "curves": _json(criticism.curves), "checks": _json(criticism.checks)}


class Results:
    def __init__(self, redis: Connection, fits: Fits, datasets: Datasets) -> None:
        self.redis = redis
        self.fits = fits
        self.datasets = datasets

    def priors(self, fit_id: str, with_answers: bool = False) -> Priors:
        """Give a fit's priors. `with_answers` lets their comparisons use the study, which is only for its owner."""
        return Priors(self.served(fit_id), Stored(self, fit_id, with_answers), fit_id)

    def served(self, fit_id: str) -> dict[str, ServedPrior]:
        return orjson.loads(self.get(fit_id, "priors"))["items"]

    def items(self, fit_id: str) -> list[FittedItem]:
        return [FittedItem(prior, Stored(self, fit_id)) for prior in self.served(fit_id).values()]

    def item(self, fit_id: str, item: str) -> FittedItem:
        return FittedItem(orjson.loads(self.get(fit_id, "prior", item)), Stored(self, fit_id))

    def owners_table(self, fit_id: str, file: str, query: Mapping[str, Any]) -> Iterator[bytes]:
        """Write a table of single participants, a block at a time."""
        return csv_blocks(file, self.served(fit_id), Stored(self, fit_id, has_answers=True), query)

    def beliefs(self, fit_id: str, item: str) -> bytes:
        return zlib.decompress(self.get(fit_id, "beliefs", item))

    def get(self, fit_id: str, kind: str, item: str | None = None) -> bytes:
        """Give a stored result, or refuse with the reason that it is not there."""
        value = self.find(fit_id, kind if item is None else f"{kind}:{item}")
        if value is None:
            raise self._why_missing(fit_id, kind, item)
        return value

    def find(self, fit_id: str, field: str) -> bytes | None:
        """Give a stored field, or None."""
        return self.redis.hget(keys.results(fit_id), field)

    def keep(self, fit_id: str, field: str, value: bytes) -> None:
        """Store something worked out later, such as the report, for as long as the fit is there."""
        self.redis.eval(KEEP, 1, keys.results(fit_id), field, value)

    def _why_missing(self, fit_id: str, kind: str, item: str | None) -> Refused:
        fit = self.fits.get(fit_id)
        if fit["state"] == "failed":
            return Conflict(f"This fit failed, so it serves nothing. {fit['error']}")
        if fit["state"] != "succeeded":
            return Conflict(f"This fit is still {fit['state']}. Wait until it has ended.")
        if item is not None and item not in self.served(fit_id):
            return NoSuchItem.among(item, self.served(fit_id))
        return Conflict(fit["error"] or f"The {kind} of this fit are still being worked out. Try again in a moment.")


class Stored(Origin):
    """A fit in the store, as the origin of its priors."""

    def __init__(self, results: Results, fit_id: str, has_answers: bool = False) -> None:
        self.results = results
        self.fit_id = fit_id
        self.has_answers = has_answers

    @cached_property
    def whole(self) -> Study:
        return self.results.datasets.get(self.fit()["dataset"])

    @cached_property
    def items(self) -> dict[str, Item]:
        study = kept_study(self.whole, self.results.fits.get(self.fit_id))
        return {item.name: item for item in study.items}

    def roster(self) -> Roster:
        if not self.has_answers:
            return super().roster()
        summary = self.results.datasets.describe(self.fit()["dataset"])
        return roster_of(self.whole, self.items.values(), summary.get("response_times"))

    def direct_answers(self, prior: ServedPrior) -> DirectAnswers:
        return answers_behind(prior, self.items[prior["item"]])

    def item_names(self) -> list[str]:
        return list(self.results.served(self.fit_id))

    def packed_draws(self, item: str) -> bytes:
        return self.results.get(self.fit_id, "draws", item)

    def fit(self) -> Json:
        return dict(self.results.fits.get(self.fit_id))

    def bundle(self) -> bytes:
        return write_bundle(self.results.served(self.fit_id), self)
