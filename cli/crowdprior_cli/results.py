"""The files that `crowdprior fit --out` writes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdprior import limits
from crowdprior_cli.saving import save, save_together

if TYPE_CHECKING:
    from crowdprior.client import Priors

RESULTS = (
    "priors.csv",
    "bundle.zip",
    "priors.json",
    "fit.json",
    "posterior.nc",
    "methods.txt",
    "checks.json",
    "report.html",
)
# Only on request, since labs deposit the folder.
TABLES = ("beliefs.csv", "individuals.csv")


def save_results(priors: Priors, out: Path, overwrite: bool) -> None:
    """Write RESULTS, the priors first, so that they are there even if the checks fail."""
    widest = max(len(prior.bins) for prior in priors.values())
    draws = min(limits.DRAWS_PER_CALL, limits.VALUES_PER_CALL // (len(priors) * widest))
    first = {
        out / "priors.csv": priors.export("priors.csv"),
        out / "bundle.zip": priors.export("bundle.zip"),
        out / "priors.json": json.dumps({"items": priors.served}).encode(),
        out / "fit.json": _shareable(priors.fit),
        out / "posterior.nc": priors.export("posterior.nc", n=draws),
    }
    save_together(first, overwrite)
    if overwrite:
        # An earlier fit's report must never lie beside these priors.
        for file in {out / name for name in RESULTS} - set(first):
            file.unlink(missing_ok=True)
    save(out / "methods.txt", f"{priors.methods()}\n".encode())
    save(out / "checks.json", json.dumps(priors.criticism.checks).encode())
    # Again, now that it can say how the checks went.
    save(out / "fit.json", _shareable(priors.fit), overwrite=True)
    save(out / "report.html", priors.report())


def save_tables(priors: Priors, out: Path, lowest: tuple[str, ...] | None, highest: tuple[str, ...] | None) -> None:
    """Write TABLES. Whatever they may replace has been allowed before the fit."""
    tables = {
        out / "beliefs.csv": priors.export("beliefs.csv"),
        out / "individuals.csv": priors.export("individuals.csv", lowest=lowest, highest=highest),
    }
    save_together(tables, overwrite=True)


def _shareable(fit: dict[str, Any]) -> bytes:
    """Write a fit's record with a count in place of the ids of those who were excluded, since labs deposit it."""
    record = {name: value for name, value in fit.items() if name != "exclude"}
    record["participants_excluded"] = len(fit["exclude"])
    return json.dumps(record, indent=2).encode()
