"""Model criticism: how well a fit accounts for the answers, and what each participant believes."""

from flask import Response
from marshmallow import Schema, fields
from marshmallow.validate import OneOf

from crowdprior import limits
from crowdprior.api.plumbing import Blueprint, json_response, store, wait_for
from crowdprior.api.schemas import BinHdiSchema, EstimateSchema, WaitQuery, described, vector
from crowdprior.dataset.schema import BinSchema
from crowdprior.dataset.study import TASKS
from crowdprior.store.criticism import beliefs_json
from crowdprior.store.fits import Fit, has_ended

blueprint = Blueprint("checks", __name__, url_prefix="/v1/fits/<fit_id>", description=__doc__)

P_VALUE = "The smaller tail: the share of replicates at least as far out on the observed side."


class ObservedSchema(Schema):
    mean = vector("Mean sliders, the share of numbers in each bin, or the share choosing the higher bin of each pair.")
    lower = vector("A bootstrap 95% interval.")
    upper = vector("A bootstrap 95% interval.")


class PredictedSchema(Schema):
    mean = vector("The posterior predictive mean of each share.")
    hdi = fields.Nested(BinHdiSchema, required=True)


class PredictionSchema(Schema):
    predicted_for = fields.String(required=True, validate=OneOf(["same_participants", "new_participants"]))
    bins = fields.List(
        fields.List(fields.Integer()), required=True, metadata=described("Each share's bin, or pair of bins, from 1.")
    )
    observed = fields.Nested(ObservedSchema, required=True)
    predicted = fields.Nested(PredictedSchema, required=True)
    p = vector(P_VALUE)


class NearnessSchema(Schema):
    correlation = fields.Float(required=True, allow_none=True, metadata=described("Null where either is flat."))
    total_variation = fields.Float(required=True)
    bins_in_hdi = fields.Integer(required=True, metadata=described("Bins whose mean slider lies in Q's HDI."))


class StatisticsSchema(Schema):
    mean = vector(P_VALUE)
    entropy = vector(P_VALUE)


class PValuesSchema(Schema):
    participants = fields.List(fields.Integer(), required=True, metadata=described("Who gave each slider answer."))
    new_participant = fields.Nested(StatisticsSchema, required=True)
    own_belief = fields.Nested(
        StatisticsSchema, required=True, allow_none=True, metadata=described("The paper's, under franke2016 only.")
    )


class ItemChecksSchema(Schema):
    tasks = fields.Dict(fields.String(), fields.Nested(PredictionSchema), required=True)
    nearness = fields.Nested(NearnessSchema, required=True, allow_none=True, metadata=described("Q and mean sliders."))
    p_values = fields.Nested(PValuesSchema, required=True, allow_none=True)


class TaskChecksSchema(Schema):
    checked = fields.Integer(required=True, metadata=described("Shares, over all items."))
    surprising = fields.Integer(required=True, metadata=described("How many lie outside their 95% HDI."))
    by_chance = fields.Float(
        required=True, metadata=described("5% of them, which is what chance gives at most on average.")
    )
    too_many = fields.Boolean(required=True)
    rmse = fields.Float(required=True, metadata=described("Between the observed and the predicted shares."))


class SurpriseSchema(Schema):
    item = fields.String(required=True)
    task = fields.String(required=True, validate=OneOf(TASKS))
    bins = fields.List(fields.Integer(), required=True)
    labels = fields.List(fields.String(), required=True)
    observed = fields.Float(required=True)
    predicted = fields.Nested(EstimateSchema, required=True)
    p = fields.Float(required=True, metadata=described(P_VALUE))
    deviations = fields.Float(required=True, metadata=described("Standard deviations from the prediction."))
    plain = fields.Boolean(required=True, metadata=described("Too far out for chance, however many were checked."))


class IdentitySchema(Schema):
    number = fields.Integer(required=True, metadata=described("As in the report."))
    id = fields.String(required=True, metadata=described("As uploaded, and as `exclude` takes it."))


class ParticipantSchema(IdentitySchema):
    distance = fields.Float(required=True, metadata=described("From the crowd, in standard deviations above the rest."))
    p = fields.Float(required=True, metadata=described("The share of new participants who lie as far out."))
    flagged = fields.Boolean(required=True)


class ChecksSchema(Schema):
    fit = fields.String(required=True)
    model = fields.String(required=True)
    draws = fields.Integer(required=True, metadata=described("How many times the study was replicated."))
    tasks = fields.Dict(fields.String(), fields.Nested(TaskChecksSchema), required=True)
    surprising = fields.List(fields.Nested(SurpriseSchema), required=True, metadata=described("The worst first."))
    correlation = fields.Float(required=True, allow_none=True, metadata=described("Of Q and the mean sliders."))
    flag_level = fields.Float(required=True, metadata=described("The chance of a flag for an ordinary participant."))
    spread = fields.Float(required=True, metadata=described("How many times wider than new ones participants lie."))
    participants = fields.List(fields.Nested(ParticipantSchema), required=True)
    excluded = fields.List(fields.Nested(IdentitySchema), required=True)
    items = fields.Dict(fields.String(), fields.Nested(ItemChecksSchema), required=True)


class BeliefSchema(IdentitySchema):
    probabilities = vector("The posterior mean of P_ij.")
    hdi = fields.Nested(BinHdiSchema, required=True)


class BeliefsSchema(Schema):
    fit = fields.String(required=True)
    item = fields.String(required=True)
    bins = fields.List(fields.Nested(BinSchema), required=True)
    participants = fields.List(fields.Nested(BeliefSchema), required=True)


def is_checked(fit: Fit) -> bool:
    return has_ended(fit) and fit["checks"] != "pending"


def wait_for_checks(fit_id: str, seconds: float) -> None:
    """They follow the priors, so a caller who has just seen the fit succeed waits for them without asking to."""
    just_succeeded = store().fits.get(fit_id)["checks"] == "pending"
    wait_for(fit_id, seconds or limits.WAIT_SECONDS * just_succeeded, is_checked)


@blueprint.get("/checks")
@blueprint.arguments(WaitQuery, location="query", as_kwargs=True)
@blueprint.response(200, ChecksSchema)
def get_checks(fit_id: str, wait: float) -> Response:
    """Posterior predictive checks, and the participants who answer unlike the crowd."""
    wait_for_checks(fit_id, wait)
    return json_response(store().results.get(fit_id, "checks"))


@blueprint.get("/beliefs/<item:item>")
@blueprint.arguments(WaitQuery, location="query", as_kwargs=True)
@blueprint.response(200, BeliefsSchema)
def get_beliefs(fit_id: str, item: str, wait: float) -> Response:
    """Each participant's inferred belief about one item."""
    wait_for_checks(fit_id, wait)
    return json_response(beliefs_json(store().results, fit_id, item))
