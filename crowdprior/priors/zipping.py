"""Zip files whose bytes depend on their contents alone."""

import io
from collections.abc import Iterable
from zipfile import ZipFile, ZipInfo

UNIX = 3


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Store files with no date, and uncompressed: draws hardly shrink, and builds of zlib differ in their output."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in files:
            entry = ZipInfo(name)
            entry.create_system, entry.external_attr = UNIX, 0o100644 << 16
            archive.writestr(entry, data)
    return content.getvalue()
