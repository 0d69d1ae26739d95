"""The models as callers see them: their names and settings. The worker has the code."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from marshmallow import Schema, fields
from marshmallow.validate import OneOf, Range

from crowdprior import limits
from crowdprior.dataset.study import Dataset
from crowdprior.errors import TooLarge

DEFAULT_MODEL = "crowd"
DEFAULT_SEED = 2016


def constant(default: float, description: str, lowest: float = 1e-3, highest: float = 1e3) -> fields.Float:
    allowed = Range(lowest, highest)
    return fields.Float(load_default=float(default), validate=allowed, metadata={"description": description})


def iterations(description: str, lowest: int) -> fields.Integer:
    allowed = Range(lowest, limits.ITERATIONS)
    return fields.Integer(strict=True, load_default=None, validate=allowed, metadata={"description": description})


class SamplerSettings(Schema):
    warmup = iterations("Warm-up iterations per chain to begin with. By default the model chooses.", 20)
    draws = iterations("Draws per chain to begin with. By default the model chooses.", 20)
    max_draws = iterations("Draws per chain past which a fit that has not converged fails. By default 16 × draws.", 20)


class Franke2016Settings(SamplerSettings):
    sigma = constant(0.28, "Slider noise on the logit scale. It cannot be estimated, so it is held fixed.", 0.01, 10)
    epsilon = constant(1e-6, "How far sliders are moved in from 0 and 1 before the logit.", 1e-12, 0.01)
    sharpness = constant(100, "How closely the latent mode follows the largest belief.", 1, 500)
    comparison_link = fields.String(
        load_default="mode",
        validate=OneOf(["mode", "difference"]),
        metadata={"description": "`difference` is the link that the paper rejected."},
    )
    q_concentration = constant(1, "Q ~ Dirichlet(this, …, this).")
    w_shape = constant(2, "w ~ Gamma(shape, rate).")
    w_rate = constant(0.1, "w ~ Gamma(shape, rate).")
    kappa_shape = constant(5, "κ ~ Gamma(shape, rate).")
    kappa_rate = constant(5, "κ ~ Gamma(shape, rate).")
    a_shape = constant(2, "a ~ Gamma(shape, rate).")
    a_rate = constant(1, "a ~ Gamma(shape, rate).")
    b_shape = constant(2, "b ~ Gamma(shape, rate).")
    b_rate = constant(1, "b ~ Gamma(shape, rate).")


def check_bins(dataset: Dataset) -> None:
    bins = sum(len(item.bins) for item in dataset.items)
    if bins > limits.BINS_PER_FIT:
        raise TooLarge(f"The items have {bins:,} bins in all; one fit takes {limits.BINS_PER_FIT:,}. Split the study.")


def check_franke2016_size(dataset: Dataset) -> None:
    beliefs = sum(len(item.participants) for item in dataset.items) * max(len(item.bins) for item in dataset.items)
    if beliefs > limits.FRANKE2016_BELIEFS:
        raise TooLarge(
            f"franke2016 has a parameter for each participant, item and bin: {beliefs:,} here, and it takes "
            f"{limits.FRANKE2016_BELIEFS:,}. Use the model crowd, which is made for large studies."
        )
    check_bins(dataset)


@dataclass(frozen=True)
class ModelSpec:
    description: str
    settings: type[Schema]
    check_size: Callable[[Dataset], None] = check_bins

    def defaults(self) -> dict[str, Any]:
        return self.settings().load({})


MODELS = {
    "crowd": ModelSpec("The mean of people's beliefs, borrowing from nearby bins and similar items.", SamplerSettings),
    "franke2016": ModelSpec("The model of Franke et al. (2016).", Franke2016Settings, check_franke2016_size),
}
