"""Every word that a participant sees, and a lab's table that replaces any of them."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from crowdprior.errors import BadInput
from crowdprior.escaping import csv_bytes, escape, unescape
from crowdprior.experiment.tables import FOR_EXCEL, open_table
from crowdprior.readers.findings import shown
from crowdprior.uploads import Upload

PLUGIN_FILE = "plugin-crowdprior.js"
_BLANK = re.compile(r"\{\w+\}")
# A language, then maybe a script, a region and a kind of digits: de, pt-BR, zh-Hant, ar-u-nu-latn.
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-[0-9]{3})?(-u-nu-[a-z]{3,8})?", re.IGNORECASE)
# Without their blanks, bins could not be told apart, or a check not be passed.
_NEED_BLANKS = {"interval", "lowest_interval", "highest_interval", "with_unit", "with_currency"}
_NEED_BLANKS |= {"check_question", "quantile_level", "number_understood"}
_MAY_HAVE_A_NAME = ("practice_context", "practice_question", "practice_event")


def site_file(name: str) -> str:
    return (files(__package__) / "site" / name).read_text("utf-8")


@cache
def default_words() -> dict[str, str]:
    """Give the pages' words, and the trials', which stand in the plugin so that it works alone."""
    of_pages = json.loads((files(__package__) / "words.json").read_text("utf-8"))
    _, _, rest = site_file(PLUGIN_FILE).partition("const WORDS = ")
    of_trials, _ = json.JSONDecoder().raw_decode(rest)
    return {"language": of_trials["language"]} | of_pages | of_trials


def words_csv(words: Mapping[str, str]) -> bytes:
    """Write the table that a lab edits."""
    return FOR_EXCEL + csv_bytes(["key", "text"], ([key, escape(text)] for key, text in words.items()))


def read_words(upload: Upload) -> dict[str, str]:
    """Give the words of a table with the columns key and text."""
    sheet = open_table(upload, {"key": "key", "text": "text"}, needed=("key", "text"))
    words: dict[str, str] = {}
    causes: dict[str, dict[int, str]] = {"key": {}, "text": {}}
    for row in range(len(sheet.table)):
        key = sheet.column("key").text(row).strip().lower()
        if key not in default_words() or key in words:
            causes["key"][row] = f"{shown(key)} is there twice" if key in words else _unknown(key)
            continue
        words[key] = _plain(unescape(sheet.column("text").text(row)))
        fault = _text_fault(key, words[key])
        if fault:
            causes["text"][row] = fault
    for column, in_row in causes.items():
        sheet.findings.flag_rows(sheet.table, in_row, sheet.name(column))
    sheet.findings.stop_at_faults()
    return words


def checked_words(field: str, words: Mapping[str, object]) -> dict[str, str]:
    """Check words that were given in a call's field."""
    for key, text in words.items():
        if key not in default_words():
            raise BadInput.of_field(field, f"has a wrong key: {_unknown(str(key))}")
        fault = _text_fault(key, _plain(text)) if isinstance(text, str) else f"the text for {key} is no text"
        if fault:
            raise BadInput.of_field(field, f"cannot be used: {fault}")
    return {key: _plain(str(text)) for key, text in words.items()}


def _plain(text: str) -> str:
    return "\n".join(text.splitlines()).strip()


def _unknown(key: str) -> str:
    alike = get_close_matches(key, default_words(), n=1)
    advice = f"did you mean {alike[0]!r}" if alike else "`crowdprior words` lists them all"
    return f"{shown(key)} is no key of the words; {advice}"


def _text_fault(key: str, text: str) -> str:
    """Say what is wrong with the text for a key, or give ""."""
    if not text.strip(", ") and key != "practice_unit":
        return f"the text for {key} is empty"
    if key == "language" and not _LANGUAGE.fullmatch(text):
        return f"{shown(text)} is no language code such as de, he or pt-BR"
    usual = set(_BLANK.findall(default_words()[key])) | ({"{name}"} if key in _MAY_HAVE_A_NAME else set())
    given = set(_BLANK.findall(text))
    if usual and given - usual:
        return f"the text for {key} has {min(given - usual)}, and may have {' and '.join(sorted(usual))}"
    if key in _NEED_BLANKS and usual - given:
        return f"the text for {key} needs {min(usual - given)}"
    return ""
