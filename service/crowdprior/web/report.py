"""A fit as one HTML file that needs nothing else."""

import base64
import json
from collections.abc import Callable
from typing import Any

from crowdprior.web.catalogue import FIGURES
from crowdprior.web.templating import render
from crowdprior.web.verdict import slider_p_values, verdict

# So that the file can still be mailed. Further pages are there one by one, and further rows as JSON.
PAGES_SHOWN, ROWS_SHOWN = 8, 30

PARAMETERS = {
    "w": "How closely individual beliefs follow Q.",
    "kappa": "How much sliders sharpen (above 1) or flatten a belief.",
    "sigma": "Slider noise, on the logit scale.",
    "a": "How strongly a number favours the likeliest bin.",
    "b": "How reliably a comparison follows the belief.",
}
# The crowd model's parameters are shares, named as family_part.
FAMILIES = {
    "blend_": "The weight of this estimate in Q.",
    "best_guess_blend_": "The weight of this estimate in Q, for items without sliders.",
    "naming_": "The share of numbers given by this strategy.",
    "choosing_": "The share of comparisons made by this strategy.",
}


def report(source: dict[str, Any], svg: Callable[[str, int], bytes]) -> str:
    fit, checks, priors = source["fit"], source["checks"], source["priors"]["items"]
    request = {name: fit[name] for name in ("dataset", "model", "seed", "settings")}
    return render(
        "report.html",
        # Without `exclude`, which holds uploaded ids.
        fit={name: value for name, value in fit.items() if name != "exclude"},
        checks=checks,
        priors=priors,
        verdict=verdict(fit, checks),
        figures={name: _figure(name, priors, svg) for name in FIGURES},
        p_values=slider_p_values(checks),
        meanings={name: _meaning(name) for name in fit["parameters"]},
        request=json.dumps(request),
        rows_shown=ROWS_SHOWN,
    )


def _figure(name: str, priors: dict[str, Any], svg: Callable[[str, int], bytes]) -> dict[str, Any]:
    pages = FIGURES[name].pages(priors)
    shown = [
        {"number": number, "panels": items, "svg": base64.b64encode(svg(name, number)).decode()}
        for number, items in enumerate(pages[:PAGES_SHOWN], 1)
    ]
    return {"name": name, "spec": FIGURES[name], "pages": shown, "total": len(pages)}


def _meaning(name: str) -> str:
    return PARAMETERS.get(name) or next((text for family, text in FAMILIES.items() if name.startswith(family)), "")
