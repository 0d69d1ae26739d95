"""A request for a fit, and a fit."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, post_load
from marshmallow.validate import OneOf, Range

from crowdprior.api.schemas import HdiSchema, described
from crowdprior.api.uploads import StudyFilesSchema
from crowdprior.models import DEFAULT_MODEL, DEFAULT_SEED, MODELS


class ChoicesSchema(Schema):
    model = fields.String(load_default=DEFAULT_MODEL, validate=OneOf(list(MODELS)))
    seed = fields.Integer(strict=True, load_default=DEFAULT_SEED, validate=Range(0, 2**32 - 1))
    exclude: Any = fields.List(fields.String(), load_default=list, metadata=described("Participants to leave out."))
    settings = fields.Dict(
        load_default=dict,
        metadata=described("The model's settings, which /v1/models lists. As a form field, a JSON object."),
    )

    @post_load
    def complete_settings(self, choices: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        try:
            return choices | {"settings": MODELS[choices["model"]].settings().load(choices["settings"])}
        except ValidationError as error:
            raise ValidationError({"settings": error.messages}) from error


class FitRequestSchema(ChoicesSchema):
    dataset = fields.String(required=True, metadata=described("A dataset's id."))


class FitFilesSchema(ChoicesSchema, StudyFilesSchema):
    pass


class ParameterSchema(Schema):
    mean = fields.Float(required=True)
    hdi = fields.Nested(HdiSchema, required=True, allow_none=True)
    fixed = fields.Boolean(required=True, metadata=described("Held at a setting, not estimated."))


class DiagnosticsSchema(Schema):
    max_rhat = fields.Float(allow_none=True, metadata=described("Over Q and the estimated parameters."))
    min_ess_bulk = fields.Float(allow_none=True)
    min_ess_tail = fields.Float(allow_none=True)
    min_ess_bulk_q = fields.Float(allow_none=True, metadata=described("Over Q alone."))
    divergences = fields.Integer()
    chains = fields.Integer()
    draws = fields.Integer(metadata=described("Per chain."))


class TimingSchema(Schema):
    wall_seconds = fields.Float(metadata=described("From a worker taking the fit until its priors are ready."))
    cpu_seconds = fields.Float(metadata=described("Over the same span, Stan's processes included."))
    stan_wall_seconds = fields.Float()
    stan_cpu_seconds = fields.Float()


class ProvenanceSchema(Schema):
    model_hash = fields.String(metadata=described("SHA-256 of the model's source that the worker ran."))
    versions = fields.Dict(fields.String(), fields.String())


class FitSchema(Schema):
    id = fields.String(required=True)
    dataset = fields.String(required=True)
    model = fields.String(required=True)
    model_hash = fields.String(required=True, metadata=described("SHA-256 of the model's Stan and Python source."))
    settings = fields.Dict(required=True)
    seed = fields.Integer(required=True)
    exclude: Any = fields.List(fields.String(), required=True)
    created = fields.String(required=True)
    state = fields.String(required=True, validate=OneOf(["queued", "running", "succeeded", "failed"]))
    progress = fields.Float(required=True)
    attempts = fields.Integer(required=True, metadata=described("More than one if it was interrupted."))
    parameters = fields.Dict(fields.String(), fields.Nested(ParameterSchema), required=True, allow_none=True)
    diagnostics = fields.Nested(DiagnosticsSchema, required=True, allow_none=True)
    timing = fields.Nested(TimingSchema, required=True, allow_none=True)
    provenance = fields.Nested(ProvenanceSchema, required=True, allow_none=True)
    notes = fields.List(fields.String(), required=True)
    checks = fields.String(required=True, allow_none=True, metadata=described("pending, ready or failed."))
    published = fields.List(fields.String(), required=True, metadata=described("Each name@version that it has."))
    error = fields.String(required=True, allow_none=True)


class FitListSchema(Schema):
    fits = fields.List(fields.Nested(FitSchema), required=True, metadata=described("The newest first."))
    total = fields.Integer(required=True)
