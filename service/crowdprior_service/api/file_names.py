"""What a download is called: after its study or its published name, so that a folder of them can be told apart."""

import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import quote

from crowdprior_service.store.datasets import TitledDataset

FILE_ENDING = re.compile(r"\.(csv|tsv|txt|jsonl?|xlsx?)\b", re.IGNORECASE)
LONGEST_NAME = 40
ITEMS_IN_NAME = 2
# Many studies' files are called so.
COMMON_NAMES = ("answers", "data", "export", "responses", "results")


def study_name(study: TitledDataset) -> str:
    """Name a study by its title or, where that is a file's name that will not do, by its first items."""
    name = study["title"]
    responses = [file["name"] for file in study["files"] if file["layout"] not in ("bins", "participants")]
    if responses == [name]:
        name = PurePosixPath(name).stem
    # One of several files is often named after its participant, and a bundle goes to a journal.
    is_one_of_several = name in responses or FILE_ENDING.search(name)
    if is_one_of_several or name.lower() in COMMON_NAMES:
        name = " ".join(item["name"] for item in study["items"][:ITEMS_IN_NAME])
    return "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", name)))[:LONGEST_NAME].strip("-") or "study"


def header_fields(file: str) -> dict[str, str]:
    """Write a file's name for Content-Disposition. Past ASCII it takes a field of its own (RFC 6266)."""
    if file.isascii():
        return {"filename": file}
    return {"filename": re.sub(r"[^\w.-]", "_", file, flags=re.ASCII), "filename*": f"UTF-8''{quote(file)}"}
