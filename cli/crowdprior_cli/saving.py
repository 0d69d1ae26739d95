"""Writing results without losing earlier ones."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from crowdprior.saving import write_together


def check_free(files: Iterable[Path], overwrite: bool) -> None:
    """Refuse files that are there or cannot be written, before any work is wasted."""
    for file in files:
        if os.path.lexists(file) and not overwrite:
            raise click.UsageError(f"{file} is there already. Move it, or choose another --out.")
        folder = next(parent for parent in file.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise click.UsageError(f"{folder} is not a folder that can be written to. Choose another --out.")


def save(file: Path, content: bytes, overwrite: bool = False) -> None:
    """Write a file, making its folder if need be."""
    save_together({file: content}, overwrite)


def save_together(contents: Mapping[Path, bytes], overwrite: bool = False) -> None:
    """Write files that belong together, making their folders if need be. None is replaced until all are whole."""
    # Again, since one may have appeared while the work was done.
    check_free(contents, overwrite)
    for file in contents:
        file.parent.mkdir(parents=True, exist_ok=True)
    write_together(contents)
