"""The files that `crowdprior fit --out` writes."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdprior import limits
from crowdprior_cli.saving import save

if TYPE_CHECKING:
    from crowdprior.client import Priors

RESULTS = ("priors.csv", "bundle.zip", "priors.json", "fit.json", "posterior.nc", "checks.json", "report.html")
# Only on request, since labs deposit the folder.
TABLES = ("beliefs.csv", "individuals.csv")


def save_results(priors: Priors, out: Path, overwrite: bool) -> None:
    """Write RESULTS, the priors first, so that they are there even if the checks fail."""
    widest = max(len(prior.bins) for prior in priors.values())
    draws = min(limits.DRAWS_PER_CALL, limits.VALUES_PER_CALL // (len(priors) * widest))
    table = priors.export("priors.csv")
    if overwrite:
        # An earlier fit's report must never lie beside these priors.
        for file in RESULTS:
            (out / file).unlink(missing_ok=True)
    save(out / "priors.csv", table)
    save(out / "bundle.zip", priors.export("bundle.zip"))
    save(out / "priors.json", json.dumps({"items": priors.served}).encode())
    save(out / "fit.json", _shareable(priors.fit))
    save(out / "posterior.nc", priors.export("posterior.nc", n=draws))
    save(out / "checks.json", json.dumps(priors.criticism.checks).encode())
    # Again, now that it can say how the checks went.
    save(out / "fit.json", _shareable(priors.fit), overwrite=True)
    save(out / "report.html", priors.report())


def save_tables(priors: Priors, out: Path, lowest: float | None, highest: float | None) -> None:
    """Write TABLES. Whatever they may replace has been allowed before the fit."""
    for file in TABLES:
        (out / file).unlink(missing_ok=True)
    save(out / "beliefs.csv", priors.export("beliefs.csv"))
    save(out / "individuals.csv", priors.export("individuals.csv", lowest=lowest, highest=highest))


def _shareable(fit: dict[str, Any]) -> bytes:
    """Write a fit's record with a count in place of the ids of those who were excluded, since labs deposit it."""
    record = {name: value for name, value in fit.items() if name != "exclude"}
    record["participants_excluded"] = len(fit["exclude"])
    return json.dumps(record, indent=2).encode()
