"""From a file's bytes to a table. The content says what the format is, never the file's name."""

import json
import re
from typing import Any

from crowdprior_core.readers.columns import Vocabulary
from crowdprior_core.readers.findings import refusal
from crowdprior_core.readers.formats import delimited, records, workbook
from crowdprior_core.readers.options import ReadOptions
from crowdprior_core.readers.table import Table

# With a comment or a code fence above it, it is still JSON, and is refused as such.
_JSON = re.compile(r"\s*(?:(?://|```)[^\n]*+\s*+)?(\{|\[\s*[\[{\]])")
_SEND = "send CSV, TSV, xlsx, JSON or JSON Lines"


def read_table(name: str, content: bytes, vocabulary: Vocabulary, options: ReadOptions) -> Table:
    if content.startswith(b"%PDF"):
        raise refusal(f"this is a PDF, not a table; {_SEND}", name)
    if content.startswith(workbook.SIGNATURES):
        return workbook.read(name, content, vocabulary, options.sheet)
    text = _decode(name, content, options.encoding)
    if not text or text.isspace():
        raise refusal("the file is empty", name)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise refusal(f"this holds a NUL byte, so it is not plain text; {_SEND}", name, line)
    return records.read(name, text) if _JSON.match(text) else delimited.read(name, text, vocabulary)


def parse_json(name: str, content: bytes) -> Any:
    """For a request's body, under the same limits as a file."""
    return records.parse(name, _decode(name, content, None))


def _decode(name: str, content: bytes, encoding: str | None) -> str:
    try:
        return content.decode(encoding or json.detect_encoding(content))
    except UnicodeDecodeError as error:
        cause = f"this is not {error.encoding} text; save it as CSV UTF-8, or set encoding (Excel's CSV is 'cp1252')"
        raise refusal(cause, name, content.count(b"\n", 0, error.start) + 1) from error
