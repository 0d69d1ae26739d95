"""Excel workbooks, read as the CSV text of their sheets."""

import io
import json
import re
import signal
import subprocess
import sys
import zipfile

from crowdprior import limits
from crowdprior.errors import TooLarge
from crowdprior.readers.columns import Vocabulary
from crowdprior.readers.findings import either, listed, refusal, shown
from crowdprior.readers.formats import delimited
from crowdprior.readers.formats.workbook_program import TOO_LARGE
from crowdprior.readers.names import keyword

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
# The return code after SIGKILL, a name that Windows lacks.
KILLED = -9
# Sheets with such titles are versions of one table.
_VERSION = re.compile("raw|clean|copy|final|old|backup|pilot|data|all$", re.IGNORECASE)
_UNREADABLE = "this is not a workbook that can be opened; save it as xlsx or CSV, or unzip it if it is an archive"


def is_workbook(content: bytes) -> bool:
    return content.startswith(SIGNATURES)


def sheets_of(name: str, content: bytes) -> dict[str, str]:
    """Give the CSV text of each sheet that is not empty, by its title."""
    sheets = {title: text for title, text in _sheets(name, content).items() if text.strip(',"\r\n ')}
    if not sheets:
        raise refusal("the file is empty", name)
    return sheets


def bins_sheet(sheets: dict[str, str]) -> str | None:
    """Give the title of the sheet that is called bins, if there are others beside it."""
    titles = [title for title in sheets if keyword(title) == "bins"]
    return titles[0] if titles and len(sheets) > 1 else None


def choose_sheets(name: str, sheets: dict[str, str], vocabulary: Vocabulary, named: str | None) -> list[str]:
    """Give the sheet that the caller named, the only one that has the table we look for, or each participant's."""
    if named is not None:
        if named not in sheets:
            raise refusal(f"there is no sheet {shown(named)}, only {listed(list(sheets))}", name)
        return [named]
    for_bins = bins_sheet(sheets)
    if for_bins and "lower" in vocabulary.usual:
        return [for_bins]
    headers = {title: delimited.find_header(text, vocabulary) for title, text in sheets.items() if title != for_bins}
    # Any sheet with a header of answers might be the one, even if another's header is fuller.
    best_score = max(header.score for header in headers.values())
    likely = [title for title, header in headers.items() if header.score >= min(2, best_score)]
    likely = [title for title in likely if _has_telltale_column(headers[title], vocabulary)] or likely
    if len(likely) > 1 and not _are_participants({title: sheets[title] for title in likely}, vocabulary):
        raise refusal(f"the sheets {listed(likely)} could each be meant", name, fixes=either("sheet", likely))
    return likely


def _are_participants(sheets: dict[str, str], vocabulary: Vocabulary) -> bool:
    """Tell whether the sheets have one header, and each has one participant's id or none."""
    if "participant" not in vocabulary.usual:
        return False
    tables = [delimited.read(title, text, vocabulary, None)[0] for title, text in sheets.items()]
    if len({frozenset(map(keyword, table.header)) for table in tables}) > 1:
        return False
    of_ids = Vocabulary(
        {"participant": vocabulary.usual["participant"]}, {"participant": vocabulary.named["participant"]}
    )
    id_columns = [
        [column for name, column in zip(table.header, table.columns, strict=True) if of_ids.score([name])]
        for table in tables
    ]
    if id_columns[0]:
        return all(len(columns[0].distinct().texts) == 1 for columns in id_columns)
    return not any(map(_VERSION.search, sheets))


def _has_telltale_column(header: delimited.Header, vocabulary: Vocabulary) -> bool:
    """Tell responses from bins in one workbook: only the responses have participants, and only the bins bounds."""
    telltale = {role: vocabulary.usual.get(role, "") for role in ("participant", "lower")}
    return Vocabulary(telltale, vocabulary.named).score(header.cells) > 0


def _sheets(name: str, content: bytes) -> dict[str, str]:
    """Give each sheet's CSV text by its title, from a process that has its own limits of memory and time."""
    too_large = TooLarge(f"{name} is too large a workbook. Save its table as CSV, and send that.")
    if content.startswith(ZIP) and _unzipped_bytes(name, content) > limits.UNZIPPED_BYTES:
        raise too_large
    command = [sys.executable, "-P", "-m", "crowdprior.readers.formats.workbook_program"]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=limits.WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise too_large from error
    if done.returncode in (TOO_LARGE, -signal.SIGABRT, KILLED):
        raise too_large
    if done.returncode:
        raise refusal(_UNREADABLE, name)
    return json.loads(done.stdout)


def _unzipped_bytes(name: str, content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise refusal(_UNREADABLE, name) from error
