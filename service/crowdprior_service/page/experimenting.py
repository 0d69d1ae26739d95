"""Write an experiment: a form, and a preview of each task that runs the plugin itself."""

import base64
import mimetypes
from importlib.resources import files
from typing import Any

from flask import Blueprint, Response
from markupsafe import Markup

from crowdprior.experiment.attachments import from_uploads
from crowdprior.experiment.building import Site, build_site
from crowdprior.experiment.options import ExperimentOptions, ExperimentSchema
from crowdprior.experiment.words import PLUGIN_FILE, default_words, site_file
from crowdprior.report.templating import hashed
from crowdprior.study.tasks import TASKS
from crowdprior.uploads import Upload
from crowdprior_service.api.experiments import as_zip, site_in_request
from crowdprior_service.page.rendering import POLICY, render

blueprint = Blueprint("experimenting", __name__, url_prefix="/experiment")

FIRST_ITEMS = """item,context,question,bins,unit
call,{name} rang a grandparent on Sunday.,How long did they talk?,"0:90:10,inf",minutes
bicycle,{name} bought a second-hand bicycle.,How much did it cost?,"0:450:50,inf",$
"""
TASK_NAMES = {
    "slider": "Sliders",
    "number": "A number",
    "comparison": "Comparisons",
    "choice": "A choice",
    "quantile": "Quantiles",
    "probability": "A probability",
}
PLUGIN = site_file(PLUGIN_FILE)
SCRIPT = PLUGIN + (files(__package__) / "templates" / "experiment.js").read_text("utf-8")
STYLE = (files(__package__) / "templates" / "experiment.css").read_text("utf-8")
_PLUGINS_STYLE = PLUGIN.partition("const STYLE = `")[2].partition("`")[0]
_STYLES = f"style-src {hashed(STYLE)} {hashed(_PLUGINS_STYLE)}"
OWN_POLICY = POLICY.replace("style-src", _STYLES).replace("script-src", f"script-src {hashed(SCRIPT)}")


@blueprint.get("")
def show_form() -> Any:
    site = build_site(Upload("items", FIRST_ITEMS.encode()), {}, ExperimentOptions(), from_uploads([]))
    return _page(site)


@blueprint.post("/preview")
def preview() -> Any:
    return _page(site_in_request())


@blueprint.post("")
def write() -> Response:
    return as_zip(site_in_request())


def _page(site: Site) -> tuple[str, dict[str, str]]:
    page = render(
        "experiment.html",
        first_items=FIRST_ITEMS,
        task_names=TASK_NAMES,
        help={name: field.metadata["description"] for name, field in ExperimentSchema().fields.items()},
        usual=default_words(),
        summary=site.summary,
        trials={task: _trial(site, task) for task in TASKS},
        own_script=Markup(SCRIPT),
        own_style=Markup(STYLE),
    )
    return page, {"Content-Security-Policy": OWN_POLICY}


def _trial(site: Site, task: str) -> dict[str, Any]:
    """Give the plugin's parameters for the first item that has this task, or else for its practice trial."""
    design = site.design
    shared = {"task": task, **{name: design[name] for name in ("words", "names", "levels")}}
    item = next((item for item in design["items"] if task in item["questions"]), None)
    if item is None:
        return shared | design["practice"][task]
    trial = shared | item | {"question": item["questions"][task], "pairs": design["pairs"]}
    if "picture" in item:
        media_type, _ = mimetypes.guess_file_type(item["picture"])
        trial["picture"] = f"data:{media_type};base64,{base64.b64encode(site.files[item['picture']]).decode()}"
    return trial
