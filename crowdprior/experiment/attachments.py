"""The lab's files that go into the site: pictures, and its own copy of jsPsych."""

import hashlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from crowdprior import limits
from crowdprior.errors import BadInput, TooLarge
from crowdprior.experiment.options import is_address
from crowdprior.experiment.tables import Mistake
from crowdprior.readers.findings import shown
from crowdprior.uploads import Upload

# How each kind of picture that browsers show begins.
_SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg": rb"(\xef\xbb\xbf)?\s*(<[?!].*?>\s*)?<svg\b",
}


class Absent(Exception):
    """A file is not there. The message says where it was sought."""


class Attachments:
    """Gathers the files that the items name. `fetch` gives a path's content."""

    def __init__(self, fetch: Callable[[str], bytes]) -> None:
        self.fetch = fetch
        self.in_site: dict[str, bytes] = {}
        self._place_of: dict[str, str] = {}

    def add_picture(self, path: str) -> str:
        """Give the picture's path within the site. Its own name could tell a participant their condition."""
        if path in self._place_of:
            return self._place_of[path]
        if is_address(path):
            raise Mistake("picture", "this is an address, whose owner would see your participants; give a file")
        try:
            content = self.fetch(path)
        except Absent as absent:
            raise Mistake("picture", str(absent)) from absent
        endings = [ending for ending, start in _SIGNATURES.items() if re.match(start, content[:2000], re.DOTALL)]
        if not endings:
            raise Mistake("picture", f"{shown(path)} is no PNG, JPEG, GIF, WebP or SVG picture; save it as one")
        self._place_of[path] = f"pictures/{hashlib.sha256(content).hexdigest()[:16]}.{endings[0]}"
        self.in_site[self._place_of[path]] = content
        _check_size(sum(map(len, self.in_site.values())))
        return self._place_of[path]

    def add_jspsych(self, path: str) -> str:
        try:
            content = self.fetch(path)
        except Absent as absent:
            raise BadInput.of_field("jspsych", f"must be a file or an address, and {absent}") from absent
        if not re.search(rb"initJsPsych ?= ?jsPsychModule", content):
            advice = "Give dist/index.browser.min.js from its npm package, or jspsych.js from a release."
            raise BadInput.of_field("jspsych", "is not jsPsych for browsers", advice)
        self.in_site["jspsych.js"] = content
        return "jspsych.js"


def from_folder(folder: Path) -> Attachments:
    """Find files by their paths from this folder."""

    def fetch(path: str) -> bytes:
        # The items may have been typed on Windows.
        file = folder / Path(path.replace("\\", "/")).expanduser()
        if len(path) > limits.NAME_LENGTH or not file.is_file():
            raise Absent(f"{shown(path)} is no file; paths start from {folder.absolute()}")
        _check_size(file.stat().st_size)
        return file.read_bytes()

    return Attachments(fetch)


def from_uploads(uploads: Iterable[Upload]) -> Attachments:
    """Find files among those that were sent. A browser sends no folders, so they go by their names alone."""
    contents_of: dict[str, set[bytes]] = {}
    for name, content in uploads:
        contents_of.setdefault(_bare_name(name), set()).add(content)
    first_path_of: dict[str, PureWindowsPath] = {}

    def fetch(path: str) -> bytes:
        name = _bare_name(path)
        if name not in contents_of:
            raise Absent(f"{shown(path)} is not among the files that were sent")
        first_path = first_path_of.setdefault(name, PureWindowsPath(path))
        if len(contents_of[name]) > 1 or first_path != PureWindowsPath(path):
            raise Absent(f"two files are called {shown(name)}; give each its own name")
        return next(iter(contents_of[name]))

    return Attachments(fetch)


def _bare_name(path: str) -> str:
    # Macs spell accents in file names in another way than spreadsheets do.
    return normalize("NFC", PureWindowsPath(path).name)


def _check_size(size: int) -> None:
    if size > limits.UPLOAD_BYTES:
        raise TooLarge(f"An experiment's pictures may hold {limits.UPLOAD_BYTES >> 20} MB together. Make them smaller.")
