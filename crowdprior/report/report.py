"""A fit as one HTML file that needs nothing else."""

import base64
import json
from typing import Any

from crowdprior.fitting.checks.shapes import Checks
from crowdprior.fitting.shapes import Fit
from crowdprior.priors.methods.paragraph import methods_of
from crowdprior.priors.priors import Priors
from crowdprior.priors.summaries import DEFAULT_MASS
from crowdprior.report.catalogue import FIGURES
from crowdprior.report.figures import ReportFigures
from crowdprior.report.templating import TEMPLATES
from crowdprior.report.verdict import slider_p_values, verdict

# So that the file can still be mailed. Further pages are there one by one, and further rows as JSON.
PAGES_SHOWN, ROWS_SHOWN = 8, 30


def report(fit: Fit, priors: Priors, checks: Checks, curves: dict[str, Any]) -> str:
    figures = ReportFigures(priors, checks, curves)

    def drawn(name: str) -> dict[str, Any]:
        pages = FIGURES[name].pages(priors)
        shown = []
        for number, items in enumerate(pages[:PAGES_SHOWN], 1):
            svg = figures.file(name, number, "svg")
            shown.append({"number": number, "panels": items, "svg": base64.b64encode(svg).decode()})
        return {"name": name, "spec": FIGURES[name], "pages": shown, "total": len(pages)}

    repeated = {name: fit.get(name) for name in ("dataset", "model", "seed", "settings", "exclude_flagged")}
    return TEMPLATES.get_template("report.html").render(
        # Without `exclude`, which holds uploaded ids.
        fit={name: value for name, value in fit.items() if name != "exclude"},
        checks=checks,
        priors=priors.served,
        verdict=verdict(fit, checks),
        figures={name: drawn(name) for name in FIGURES},
        methods=methods_of(dict(fit), priors.served, DEFAULT_MASS),
        p_values=slider_p_values(checks),
        request=json.dumps({name: value for name, value in repeated.items() if value is not None}),
        rows_shown=ROWS_SHOWN,
    )
