"""From a file's bytes to a table. The content says what the format is, never the file's name."""

import json
import re
from typing import Any

from crowdprior.readers.columns import Vocabulary
from crowdprior.readers.findings import either, refusal
from crowdprior.readers.formats import delimited, records, workbook
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Table
from crowdprior.uploads import Upload

# With a comment or a code fence above it, it is still JSON, and is refused as such.
_JSON = re.compile(r"\s*(?:(?://|```)[^\n]*+\s*+)?(\{|\[\s*[\[{\]])")
_SEND = "send CSV, TSV, xlsx, JSON or JSON Lines"
_FROM_R = 'load it in R and save it with write.csv(data, "responses.csv", row.names = FALSE)'
_FROM_STATA = "save it as CSV with: export delimited responses.csv"
_FOREIGN = {
    rb"%PDF": ("a PDF, not a table", _SEND),
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00": ("a Stata file", _FROM_STATA),
    rb"\$FL[23]": ("an SPSS file", "save it as CSV with File > Export > CSV Data"),
    rb"RD[XAB][23]\n|X\n\x00\x00": ("an R data file", _FROM_R),
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ": ("compressed, as an R data file is", f"unpack it, or {_FROM_R}"),
}


def read_tables(file: Upload, vocabulary: Vocabulary, options: ReadOptions) -> list[Table]:
    """Give a file's table, or one for each of the exports that were joined in it."""
    text = text_of(file, vocabulary, options)
    if _JSON.match(text):
        return [records.read(file.name, text).within(options.rows)]
    return delimited.read(file.name, text, vocabulary, options.rows)


def text_of(file: Upload, vocabulary: Vocabulary, options: ReadOptions) -> str:
    """Give a file's text, or a workbook's sheet as CSV. Any other format is refused, with how to convert it."""
    name, content = file
    for signature, (kind, advice) in _FOREIGN.items():
        if re.match(signature, content[:16], re.DOTALL):
            raise refusal(f"this is {kind}; {advice}", name)
    if content.startswith(workbook.SIGNATURES):
        return workbook.sheet_text(name, content, vocabulary, options.sheet)
    text = _decode(name, content, options.encoding)
    if not text or text.isspace():
        raise refusal("the file is empty", name)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise refusal(f"this holds a NUL byte, so it is not plain text; {_SEND}", name, line)
    return text


def parse_json(name: str, content: bytes) -> Any:
    """Parse a request's body, under the same limits as a file."""
    return records.parse(name, _decode(name, content, None))


def _decode(name: str, content: bytes, encoding: str | None) -> str:
    try:
        return content.decode(encoding or json.detect_encoding(content))
    except UnicodeDecodeError as error:
        cause = f"this is not {error.encoding} text; save it as CSV UTF-8, unless it is Excel's plain CSV"
        line = content.count(b"\n", 0, error.start) + 1
        raise refusal(cause, name, line, either("encoding", ["cp1252"])) from error
