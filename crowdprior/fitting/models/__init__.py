"""The models. A new one is a module here, a Stan program of its name, and a line in this table."""

from crowdprior.fitting.models.crowd.model import CROWD
from crowdprior.fitting.models.franke2016.model import FRANKE2016

MODELS = {"crowd": CROWD, "franke2016": FRANKE2016}
DEFAULT_MODEL = "crowd"
