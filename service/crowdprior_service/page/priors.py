"""What a fit's page and a version's page both show: the priors, their exports, and lines that fetch them."""

from typing import Any

from crowdprior.priors.disclosure import disclosures
from crowdprior.priors.exports import EXPORTS, Export
from crowdprior.priors.sizes import numbers_per_draw
from crowdprior.shapes import ServedPrior
from crowdprior_service.api.plumbing import store
from crowdprior_service.api.sources import draws_show_answers
from crowdprior_service.page.paper import for_a_paper
from crowdprior_service.page.pasting import fetching_lines
from crowdprior_service.page.plots import plot
from crowdprior_service.page.rendering import offset, paging

ITEMS_PER_PAGE = 100
OLD_DRAWS = (
    "This fit is by an earlier version of the crowd model, whose draws can give away what participants said. "
    "So readers get no file with draws. To share those, fit the study again."
)


def shown_priors(fit_id: str, source: str) -> dict[str, Any]:
    """Give what priors.html needs to show one page of a fit's priors."""
    served = list(store().results.priors(fit_id).served.values())
    return {
        "source": source,
        "plotted": [(prior, plot(prior)) for prior in served[offset() :][:ITEMS_PER_PAGE]],
        "paging": paging(len(served), ITEMS_PER_PAGE),
        "exports": {file: (export.description, _fewer_draws(export, served)) for file, export in EXPORTS.items()},
        "disclosures": disclosures(served) + ([OLD_DRAWS] if draws_show_answers(store().fits.get(fit_id)) else []),
        "paper": for_a_paper(fit_id, {prior["item"]: prior for prior in served}),
        "lines": fetching_lines(source),
    }


def _fewer_draws(export: Export, served: list[ServedPrior]) -> int | None:
    """Give how many draws fit in a file, where its usual number would be refused."""
    bin_counts = [len(prior["bins"]) for prior in served]
    most = export.most_values // numbers_per_draw(bin_counts, export.padded)
    return most if most < (export.draws or 0) else None
