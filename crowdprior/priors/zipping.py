"""Zip files whose bytes depend on their contents alone."""

import io
from collections.abc import Iterable
from zipfile import ZipFile, ZipInfo

UNIX = 3
# A regular file with the permissions rw-r--r--. Zip keeps a Unix mode in the upper 16 bits.
REGULAR_FILE = 0o100644 << 16


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Store files with no date, and uncompressed: draws hardly shrink, and builds of zlib differ in their output."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files:
            entry = ZipInfo(name)
            entry.create_system = UNIX
            entry.external_attr = REGULAR_FILE
            archive.writestr(entry, data)
    return content.getvalue()
