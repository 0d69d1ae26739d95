"""From uploaded files, or a JSON body, to a checked study."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from crowdprior.readers.advice import advised
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.sources import Files, json_tables
from crowdprior.readers.summary import Reading
from crowdprior.uploads import Upload


def read_study(
    responses: Sequence[Upload], bins: Upload | None, options: ReadOptions, participants: Upload | None = None
) -> Reading:
    """Read a study from its files, or refuse it with the cause, the place, and the options that would settle it."""
    return advised(Files.of(responses, bins, participants).tables, options)


def read_json_study(responses: Any, bins: Any, options: ReadOptions, participants: Any = None) -> Reading:
    """Read tables that are each a list of row objects or an object of columns."""
    return advised(partial(json_tables, responses, bins, participants), options)
