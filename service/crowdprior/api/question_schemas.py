"""What each question takes, and what it answers."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema
from marshmallow.validate import Length, OneOf, Range

from crowdprior import limits
from crowdprior.api.prior_fields import BinningSchema, Numbers, ReachSchema, number
from crowdprior.api.schemas import BinHdiSchema, EstimateSchema, HdiSchema, MassQuery, described, vector
from crowdprior.dataset.schema import BinSchema
from crowdprior.priors.families import FAMILIES


class MeanQuery(ReachSchema, MassQuery):
    pass


class ProbabilityQuery(MeanQuery):
    at_least = number("The range's lower end, which belongs to it.")
    at_most = number("The range's upper end, which belongs to it.")

    @validates_schema
    def check_range(self, query: dict[str, Any], **kwargs: Any) -> None:
        if not query.keys() & {"at_least", "at_most"}:
            raise ValidationError("Give at_least, at_most or both.")
        if query.get("at_least", -limits.MAGNITUDE) > query.get("at_most", limits.MAGNITUDE):
            raise ValidationError("It is above at_most.", "at_least")


class QuantilesQuery(MeanQuery):
    p = Numbers(
        fields.Float(validate=Range(0, 1, min_inclusive=False, max_inclusive=False)),
        load_default=[0.25, 0.5, 0.75],
        validate=Length(1, limits.QUANTILES),
        metadata=described("The levels, such as 0.1,0.5,0.9."),
    )


class BinsQuery(BinningSchema, MassQuery):
    pass


class StandInQuery(MeanQuery):
    family = fields.String(validate=OneOf(list(FAMILIES)), metadata=described("This family, in place of the best."))


class OtherQuery(Schema):
    other_item = fields.String(metadata=described("The item to subtract. By default the same one."))
    other_source = fields.String(metadata=described("Its fit's id, name or name@version. By default the same one."))
    other_lowest = number("Its own lowest, if that differs.")
    other_highest = number("Its own highest, if that differs.")


class SubjectSchema(Schema):
    item = fields.String(required=True)
    fit = fields.String(required=True)
    describes = fields.String(required=True, metadata=described("beliefs or best_guesses, as in the prior."))


class NumberAnswerSchema(SubjectSchema, EstimateSchema):
    pass


class QuantilesAnswerSchema(SubjectSchema):
    p = vector("The levels.")
    mean = vector("A number per level.")
    hdi = fields.Nested(BinHdiSchema, required=True)


class BinsAnswerSchema(SubjectSchema):
    bins = fields.List(fields.Nested(BinSchema), required=True)
    probabilities = vector()
    hdi = fields.Nested(BinHdiSchema, required=True)


class DifferenceSchema(SubjectSchema):
    other = fields.Nested(SubjectSchema, required=True, metadata=described("What was subtracted."))
    joint = fields.Boolean(required=True, metadata=described("True within a fit. Two fits count as independent."))


class NumberDifferenceSchema(DifferenceSchema, EstimateSchema):
    probability_greater = fields.Float(required=True, metadata=described("The share of draws above 0."))


class VectorDifferenceSchema(DifferenceSchema):
    mean = vector("A difference per level or bin.")
    hdi = fields.Nested(BinHdiSchema, required=True)
    probability_greater = vector("The share of draws above 0.")


class QuantilesDifferenceSchema(VectorDifferenceSchema):
    p = vector("The levels.")


class BinsDifferenceSchema(VectorDifferenceSchema):
    bins = fields.List(fields.Nested(BinSchema), required=True)


class FamilySchema(Schema):
    family = fields.String(required=True, validate=OneOf(list(FAMILIES)))
    parameters = fields.Dict(fields.String(), fields.Float(), required=True)
    error = fields.Float(required=True, metadata=described("The largest gap between the two CDFs at a bin's edge."))


class StandInSchema(SubjectSchema, FamilySchema):
    hdi = fields.Dict(fields.String(), fields.Nested(HdiSchema), required=True, metadata=described("By parameter."))
    others = fields.List(fields.Nested(FamilySchema), required=True, metadata=described("The next best first."))
    left_out = fields.Dict(fields.String(), fields.String(), required=True, metadata=described("Family: the reason."))
