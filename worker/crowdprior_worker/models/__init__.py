"""The code behind each name in crowdprior.models."""

from crowdprior_worker.models.base import Model
from crowdprior_worker.models.crowd.model import Crowd
from crowdprior_worker.models.franke2016.model import Franke2016

MODELS: dict[str, type[Model]] = {
    "crowd": Crowd,
    "franke2016": Franke2016,
}
