"""Giving memory back to the system. glibc would keep what an upload freed, for the one thread that read it."""

import ctypes
import sys

from flask import request


def give_memory_back(error: BaseException | None) -> None:
    """Run this after each request. Only those with a body can free much, and a Mac gives it back unasked."""
    if request.method == "POST" and sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
