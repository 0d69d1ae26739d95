"""The constants and priors of franke2016, which a caller may change."""

from marshmallow import fields
from marshmallow.validate import OneOf, Range

from crowdprior.fitting.models.base import SamplerSettings
from crowdprior.priors.queries import about


def constant(default: float, description: str, lowest: float = 1e-3, highest: float = 1e3) -> fields.Float:
    return fields.Float(load_default=float(default), validate=Range(lowest, highest), metadata=about(description))


class Settings(SamplerSettings):
    sigma = constant(0.28, "Slider noise on the logit scale. It cannot be estimated, so it is held fixed.", 0.01, 10)
    epsilon = constant(1e-6, "How far sliders are moved in from 0 and 1 before the logit.", 1e-12, 0.01)
    sharpness = constant(100, "How closely the latent mode follows the largest belief.", 1, 500)
    comparison_link = fields.String(
        load_default="mode",
        validate=OneOf(["mode", "difference"]),
        metadata=about("`difference` is the link that the paper rejected."),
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
