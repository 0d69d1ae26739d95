"""Put a fit's methods paragraph together: the study, the model's steps that applied to it, and their references."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from crowdprior.errors import BadInput
from crowdprior.priors.methods import crowd, franke2016
from crowdprior.priors.methods.described import DescribedFit, joined
from crowdprior.priors.methods.references import cited_in
from crowdprior.priors.methods.study import study_sentences
from crowdprior.priors.origin import Json
from crowdprior.shapes import ServedPrior

# By model and version. A new version is listed once its sentences have been read against it.
MODEL_SENTENCES: dict[tuple[str, int], Callable[[DescribedFit], Iterator[str]]] = {
    ("crowd", 1): crowd.version_1,
    ("crowd", 2): crowd.version_2,
    ("crowd", 3): crowd.version_3,
    # These two differ only in how the one posterior is sampled.
    ("franke2016", 1): franke2016.sentences,
    ("franke2016", 2): franke2016.sentences,
}
REACHES_NAMED = 6


class Methods(NamedTuple):
    paragraph: str
    references: list[str]

    @property
    def text(self) -> str:
        return "\n".join([self.paragraph, "", "References", *self.references])


def methods_of(record: Json, priors: Mapping[str, ServedPrior], mass: float) -> Methods:
    """Word the methods of a fit whose priors have intervals of this mass."""
    model = (record["model"], record["model_version"])
    if model not in MODEL_SENTENCES:
        raise BadInput(f"This release cannot describe version {model[1]} of the model {model[0]}. Upgrade crowdprior.")
    fit = DescribedFit(record, list(priors.values()), mass)
    paragraph = " ".join([*study_sentences(fit), *MODEL_SENTENCES[model](fit), *_reaches(fit)])
    return Methods(paragraph, cited_in(paragraph))


def _reaches(fit: DescribedFit) -> Iterator[str]:
    """Say how far the study takes its open bins to reach. A prior that rests on values has no use for that."""
    reaches = []
    for prior in fit.priors:
        if prior.get("reach") and prior["rests_on"] == "bins":
            ends = joined([f"{end:,.15g}" for end in prior["reach"].values()])
            reaches.append(f"{ends} {prior.get('unit', '')}".strip() + f" for “{prior['item']}”")
    if len(reaches) > REACHES_NAMED:
        yield f"Where a summary depends on it, the open-ended bins of {len(reaches):,} items end at values that we set."
    elif reaches:
        yield f"Where a summary depends on it, open-ended bins end at {joined(reaches)}."
