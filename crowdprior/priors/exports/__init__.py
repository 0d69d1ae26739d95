"""A fit's priors as files for other programs. A new format is a module here and a line in this table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from marshmallow import Schema

from crowdprior import limits
from crowdprior.priors.exports import arviz, density, npz, stan, tidy, webppl
from crowdprior.priors.item import BinnedItem, FittedItem
from crowdprior.priors.queries import DEFAULT_DRAWS, ItemsQuery, MassQuery, draw_count
from crowdprior.priors.reaches import on_bins
from crowdprior.priors.sizes import check_draws


@dataclass(frozen=True)
class Export:
    description: str
    media_type: str
    # From the priors, and how many draws to write.
    write: Callable[[Sequence[BinnedItem], int], bytes]
    # How many draws unless the caller says. None for a format that holds none.
    draws: int | None = None
    # 0 for a format that is of use with no draws.
    fewest_draws: int = 1
    most_values: int = limits.VALUES_PER_CALL
    # Whether every item takes the room of the one with the most bins.
    padded: bool = False
    has_hdi: bool = False
    # Whether it holds no draws but shows how they vary together, so that only those who may have them get it.
    fitted_to_draws: bool = False

    @property
    def query(self) -> type[Schema]:
        count = {} if self.draws is None else {"n": draw_count(self.draws, self.fewest_draws)}
        mass = MassQuery().fields if self.has_hdi else {}
        return ItemsQuery.from_dict(count | mass)


def write_export(export: Export, items: Sequence[FittedItem], query: Mapping[str, Any]) -> bytes:
    """Write these items. `query` is the export's own, checked, and without `item`."""
    count = query.get("n", 0)
    bins_and_mass = {name: value for name, value in query.items() if name != "n"}
    binned = on_bins(items, bins_and_mass)
    check_draws(binned, count, export.most_values, export.padded)
    return export.write(binned, count)


EXPORTS = {
    "priors.csv": Export("Tidy CSV, a row per item and bin.", "text/csv", tidy.priors_csv, has_hdi=True),
    "draws.csv": Export(
        "Tidy CSV, a row per item, draw and bin.",
        "text/csv",
        tidy.draws_csv,
        DEFAULT_DRAWS,
        most_values=limits.CSV_ROWS,
    ),
    "stan.json": Export(
        "Data for a Stan program.", "application/json", stan.data, draws=0, fewest_draws=0, padded=True
    ),
    "density.json": Export(
        "A density for each item's prior, for a model that goes on learning it in Stan or NumPyro.",
        "application/json",
        density.data,
        fitted_to_draws=True,
    ),
    "priors.wppl": Export(
        "WebPPL that gives each prior, and each draw, as a Categorical.",
        "text/plain",
        webppl.program,
        draws=200,
        fewest_draws=0,
    ),
    "draws.npz": Export(
        "Arrays for NumPy, memo, NumPyro and PyMC.", "application/zip", npz.arrays, DEFAULT_DRAWS, padded=True
    ),
    "posterior.nc": Export(
        "Draws for ArviZ, chains kept apart.", "application/x-netcdf", arviz.netcdf, limits.DRAWS_PER_CALL, padded=True
    ),
}
