"""What `pip install ./client` leaves out, imported on first use."""

from importlib import import_module
from typing import Any

from crowdprior.errors import CrowdpriorError

# By package: what needs it, and what to install in a checkout.
EXTRAS = {
    "crowdprior_stan": ("Fitting with no service needs the full install", "."),
    "h5netcdf": ("posterior.nc needs HDF5", "./client[netcdf]"),
    "h5py": ("posterior.nc needs HDF5", "./client[netcdf]"),
    "pandas": ("A DataFrame needs pandas", "./client[frames]"),
    "scipy": ("A stand-in needs SciPy", "./client[stand-ins]"),
}


class NotInstalled(CrowdpriorError, ImportError):
    pass


def extra(module: str) -> Any:
    """Import a module, or say what to install."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        need, target = EXTRAS[error.name]
        raise NotInstalled(f"{need}. In a checkout of crowdprior, run: pip install '{target}'") from error
