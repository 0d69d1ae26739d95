"""What an installation may lack: the libraries that `pip install ./client` leaves out, and on Windows, Unix's."""

from importlib import import_module
from typing import Any

from crowdprior.errors import CannotStart, CrowdpriorError

# By package: what needs it, and what to install in a checkout.
EXTRAS = {
    "crowdprior_stan": ("Fitting with no service, or writing an experiment, needs the full install", "."),
    "h5netcdf": ("posterior.nc needs HDF5", "./client[netcdf]"),
    "h5py": ("posterior.nc needs HDF5", "./client[netcdf]"),
    "matplotlib": ("A figure needs Matplotlib", "./client[figures]"),
    "pandas": ("A DataFrame needs pandas", "./client[frames]"),
    "scipy": ("A stand-in needs SciPy", "./client[stand-ins]"),
}
NOT_ON_WINDOWS = (
    "On Windows, fitting and running a service need WSL, which gives Windows a Linux: run `wsl --install`, and "
    "install crowdprior there. Or have a service on another machine do the fit, with `crowdprior fit --url ADDRESS` "
    "or crowdprior.Client(address). Dry runs and bundles work here as they are."
)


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


def require_unix() -> None:
    """Refuse to fit or serve where there are no Unix file locks, which both rely on."""
    try:
        import_module("fcntl")
    except ImportError as error:
        raise CannotStart(NOT_ON_WINDOWS) from error
