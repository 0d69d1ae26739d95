"""Excel workbooks, read as the CSV text of one sheet."""

import io
import json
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

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
_UNREADABLE = "this is not a workbook that can be opened; save it as xlsx or CSV, or unzip it if it is an archive"


def sheet_text(name: str, content: bytes, vocabulary: Vocabulary, sheet: str | None) -> str:
    """Give the sheet that the caller named, or else the only one that has the table we look for."""
    sheets = {title: text for title, text in _sheets(name, content).items() if text.strip(',"\r\n ')}
    if not sheets:
        raise refusal("the file is empty", name)
    if sheet is None:
        sheet = _choose_sheet(name, sheets, vocabulary)
    if sheet not in sheets:
        raise refusal(f"there is no sheet {shown(sheet)}, only {listed(list(sheets))}", name)
    return sheets[sheet]


def _choose_sheet(name: str, sheets: dict[str, str], vocabulary: Vocabulary) -> str:
    headers = {title: delimited.find_header(text, vocabulary) for title, text in sheets.items()}
    # Any sheet with a header of answers might be the one, even if another's header is fuller.
    best_score = max(header.score for header in headers.values())
    likely = [title for title, header in headers.items() if header.score >= min(2, best_score)]
    likely = [title for title in likely if _has_telltale_column(headers[title], vocabulary)] or likely
    if len(likely) > 1:
        raise refusal(f"the sheets {listed(likely)} could each be meant", name, fixes=either("sheet", likely))
    return likely[0]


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
    if done.returncode in (TOO_LARGE, -signal.SIGABRT, -signal.SIGKILL):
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
