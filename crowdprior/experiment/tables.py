"""A lab's own tables, of items or of words, opened by the readers."""

import codecs

from crowdprior.readers.columns import Vocabulary
from crowdprior.readers.findings import Findings, Unread, listed, refusal
from crowdprior.readers.formats import File
from crowdprior.readers.options import ReadOptions
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.sheet import Sheet, open_sheet
from crowdprior.uploads import Upload

# At a file's start, this tells Excel that it is UTF-8.
FOR_EXCEL = codecs.BOM_UTF8
# The readers' advice names options that only responses have.
_NOT_UTF8 = "this is not UTF-8 text; save it as CSV UTF-8, or as an Excel workbook"


def open_table(upload: Upload, roles: dict[str, str], needed: tuple[str, ...]) -> Sheet:
    """Read a file's one table, and give its columns their roles."""
    try:
        table, *others = File(*upload).tables(Vocabulary(roles), ReadOptions())
    except Unread as unread:
        fault = unread.groups[0].first[0]
        cause = _NOT_UTF8 if any("encoding" in fix for fix in fault.fixes) else fault.cause
        raise refusal(cause, fault.file, fault.row) from unread
    if others:
        raise refusal("this has a second header; give the file one", others[0].name, int(others[0].row[0]) - 1)
    sheet = assign_roles(open_sheet(table, ReadOptions(), Findings()), roles, nameable=False)
    for role in needed:
        if role not in sheet.roles:
            raise sheet.refusal(f"this needs a column {role!r}, and has {listed(table.header)}")
    return sheet


class Mistake(Exception):
    """What is wrong with one row of the items. Its reader adds the file and the row."""

    def __init__(self, column: str, cause: str) -> None:
        super().__init__(column, cause)
        self.column = column
        self.cause = cause
