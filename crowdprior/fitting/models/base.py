"""What a model is to the rest of the code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from marshmallow import Schema, fields
from marshmallow.validate import Range

from crowdprior import limits
from crowdprior.fitting.sampling import Sampled
from crowdprior.fitting.shapes import Descriptions
from crowdprior.priors.queries import about
from crowdprior.progress import Progress
from crowdprior.study.study import Study


def _iterations(description: str) -> fields.Integer:
    allowed = Range(20, limits.ITERATIONS)
    return fields.Integer(strict=True, load_default=None, validate=allowed, metadata=about(description))


class SamplerSettings(Schema):
    warmup = _iterations("Warm-up iterations per chain to begin with. By default the model chooses.")
    draws = _iterations("Draws per chain to begin with. By default the model chooses.")
    max_draws = _iterations("Draws per chain past which a fit that has not converged fails. By default 16 × draws.")


@dataclass(frozen=True)
class Model:
    fit: Callable[[Study, Mapping[str, Any], np.random.Generator, Progress], Sampled]
    # Raised whenever its numbers change. It is part of a fit's id.
    version: int
    descriptions: Descriptions
    settings: type[Schema] = SamplerSettings
    # Refuses a study that the model cannot take.
    check: Callable[[Study], None] = lambda study: None
