"""From a file's bytes to a table. The content says what the format is, never the file's name."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from crowdprior.readers.columns import Vocabulary
from crowdprior.readers.findings import either, refusal
from crowdprior.readers.formats import delimited, ibex, records, workbook
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.table import Table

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


@dataclass(frozen=True)
class File:
    """An upload. A workbook is opened only once, however often it is read."""

    name: str
    content: bytes

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The CSV text of each sheet by its title, or nothing if this is no workbook."""
        return workbook.sheets_of(self.name, self.content) if workbook.is_workbook(self.content) else {}

    def tables(self, vocabulary: Vocabulary, options: ReadOptions) -> list[Table]:
        """Give the file's table, or one for each export that was joined in it, or for each participant's sheet."""
        if len(self.sheets) > 1:
            return self._sheet_tables(vocabulary, options)
        text = self.text(vocabulary, options)
        if _JSON.match(text):
            return [records.read(self.name, text).within(options.rows)]
        if ibex.is_ibex(text):
            return [ibex.read(self.name, text).within(options.rows)]
        return delimited.read(self.name, text, vocabulary, options.rows)

    def text(self, vocabulary: Vocabulary, options: ReadOptions) -> str:
        """Give the file's text, or a workbook's sheet as CSV. Any other format is refused, with how to convert it."""
        for signature, (kind, advice) in _FOREIGN.items():
            if re.match(signature, self.content[:16], re.DOTALL):
                raise refusal(f"this is {kind}; {advice}", self.name)
        if self.sheets:
            titles = workbook.choose_sheets(self.name, self.sheets, vocabulary, options.sheet)
            return self.sheets[titles[0]]
        text = _decode(self.name, self.content, options.encoding)
        if not text or text.isspace():
            raise refusal("the file is empty", self.name)
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise refusal(f"this holds a NUL byte, so it is not plain text; {_SEND}", self.name, line)
        return text

    def _sheet_tables(self, vocabulary: Vocabulary, options: ReadOptions) -> list[Table]:
        """Read the chosen sheets of several, each under a name that says which it is."""
        titles = workbook.choose_sheets(self.name, self.sheets, vocabulary, options.sheet)
        tables = []
        for title in titles:
            stem = title if len(titles) > 1 else PurePosixPath(self.name).stem
            in_sheet = delimited.read(self.sheet_name(title), self.sheets[title], vocabulary, options.rows)
            tables += [replace(table, title=stem) for table in in_sheet]
        return tables

    def sheet_name(self, title: str) -> str:
        return f"{self.name} [{title}]"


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
