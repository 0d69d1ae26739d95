"""A program that turns the workbook on its input into JSON with each sheet's CSV text.

It runs apart from the API under a memory cap: a tiny workbook with one far-off cell makes the parser ask for
gigabytes, and abort if it cannot have them.
"""

import contextlib
import csv
import io
import json
import sys
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from crowdprior import limits

TOO_LARGE = 3


def _cap_memory() -> None:
    # Windows lacks the module, and macOS the cap.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limits.WORKBOOK_MEMORY_BYTES, limits.WORKBOOK_MEMORY_BYTES))


def main() -> None:
    _cap_memory()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = {title: _csv(book.get_sheet_by_name(title, load_merged_cells=True)) for title in book.sheet_names}
    except MemoryError:
        sys.exit(TOO_LARGE)
    except CalamineError as error:
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else 1)
    if sum(map(len, sheets.values())) > limits.UPLOAD_BYTES:
        sys.exit(TOO_LARGE)
    json.dump(sheets, sys.stdout)


def _csv(sheet: CalamineSheet) -> str:
    rows: list[list[Any]] = sheet.to_python(False, preserve_errors=True)
    # A name in cells that are merged downwards is stored only in the first.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(map(_cell, row))
    return text.getvalue()


def _cell(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)


if __name__ == "__main__":
    main()
