"""Everything that is stored, behind one connection."""

from crowdprior_service.store.connection import connect
from crowdprior_service.store.datasets import Datasets
from crowdprior_service.store.deletions import Deletions
from crowdprior_service.store.fits import Fits
from crowdprior_service.store.names import Names
from crowdprior_service.store.results import Results
from crowdprior_service.store.tickets import Tickets
from crowdprior_service.store.upkeep import Upkeep


class Store:
    def __init__(self, url: str) -> None:
        self.redis = connect(url)
        self.tickets = Tickets(self.redis)
        self.datasets = Datasets(self.redis)
        self.fits = Fits(self.redis, self.tickets, self.datasets)
        self.results = Results(self.redis, self.fits, self.datasets)
        self.names = Names(self.redis, self.fits, self.results)
        self.deletions = Deletions(self.redis, self.tickets)
        self.upkeep = Upkeep(self.redis, self.tickets)
