"""R from conda-forge, with this checkout's package."""

import atexit
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from crowdprior_stan.toolchain import conda_prefix

R_PACKAGES = ("r-base=4", "r-httr2", "r-jsonlite", "r-ggplot2", "r-dplyr")


def r_programs():
    """The folder that has R and Rscript."""
    return conda_prefix(R_PACKAGES) / "bin"


@cache
def r_library():
    """A folder for R_LIBS, with our package installed in it."""
    library = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, library)
    package = Path(__file__).parents[1] / "r"
    subprocess.run(
        [r_programs() / "R", "CMD", "INSTALL", "--no-docs", "--no-byte-compile", "-l", library, package], check=True
    )
    return library
