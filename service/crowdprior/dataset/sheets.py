"""A program that turns the workbook on its input into JSON with each sheet's CSV text, or null if it is no workbook.

It runs apart from the API under a memory cap: a tiny workbook with one far-off cell makes the parser ask for
gigabytes, and abort if it cannot have them. It fails only when the workbook is too large.
"""

import contextlib
import csv
import io
import json
import resource
import sys
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from crowdprior import limits


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # macOS has no such cap.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (limits.WORKBOOK_MEMORY_BYTES, limits.WORKBOOK_MEMORY_BYTES))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = {title: _csv(book.get_sheet_by_name(title)) for title in book.sheet_names}
    except (CalamineError, OSError):
        sheets = None
    if sheets and sum(map(len, sheets.values())) > limits.UPLOAD_BYTES:
        sys.exit(1)
    json.dump(sheets, sys.stdout)


def _csv(sheet: CalamineSheet) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in sheet.to_python(False, preserve_errors=True))
    return text.getvalue()


def _cell(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    main()
