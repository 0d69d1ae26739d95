import msgspec


def shaped(value, shape):
    """The value, which must have the type's fields and no others."""
    assert msgspec.to_builtins(msgspec.convert(value, shape)) == value
    return value
