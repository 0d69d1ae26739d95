"""How a study was understood, as the API describes it."""

from marshmallow import Schema, fields


class BinSchema(Schema):
    label = fields.String(required=True)
    lower = fields.Float(required=True, allow_none=True, metadata={"description": "Null for an open end."})
    upper = fields.Float(required=True, allow_none=True, metadata={"description": "Null for an open end."})


class CountsSchema(Schema):
    participants = fields.Integer(required=True)
    items = fields.Integer(required=True)
    sliders = fields.Integer(required=True, metadata={"description": "Slider answers, each a whole histogram."})
    numbers = fields.Integer(required=True)
    comparisons = fields.Integer(required=True)


class FileReadSchema(Schema):
    name = fields.String(required=True)
    layout = fields.String(required=True)
    rows = fields.Integer(required=True)
    bins_by = fields.String(required=True, allow_none=True, metadata={"description": "How its bins were named."})
    used = fields.Dict(fields.String(), fields.String(), required=True, metadata={"description": "Column: its role."})
    ignored = fields.List(fields.String(), required=True, metadata={"description": "Columns that are not stored."})


class ItemReadSchema(Schema):
    name = fields.String(required=True)
    tasks = fields.List(fields.String(), required=True)
    participants = fields.Integer(required=True)
    bins = fields.List(fields.Nested(BinSchema), required=True)


class LeftOutSchema(Schema):
    cause = fields.String(required=True)
    file = fields.String(required=True)
    count = fields.Integer(required=True)
    rows = fields.List(fields.Integer(), required=True, metadata={"description": "The first of them."})


class WorthALookSchema(Schema):
    participant = fields.String(required=True)
    cause = fields.String(required=True)


class SummarySchema(Schema):
    counts = fields.Nested(CountsSchema, required=True)
    notes = fields.List(fields.String(), required=True)
    files = fields.List(fields.Nested(FileReadSchema), required=True)
    items = fields.List(fields.Nested(ItemReadSchema), required=True)
    left_out = fields.List(fields.Nested(LeftOutSchema), required=True)
    worth_a_look = fields.List(fields.Nested(WorthALookSchema), required=True)
