"""Everything that is stored, behind one connection."""

from crowdprior.store.connection import connect
from crowdprior.store.datasets import Datasets
from crowdprior.store.fits import Fits
from crowdprior.store.names import Names
from crowdprior.store.results import Results
from crowdprior.store.tickets import Tickets
from crowdprior.store.upkeep import Upkeep


class Store:
    def __init__(self, url: str) -> None:
        self.redis = connect(url)
        self.tickets = Tickets(self.redis)
        self.datasets = Datasets(self.redis)
        self.fits = Fits(self.redis, self.tickets)
        self.results = Results(self.redis, self.fits)
        self.names = Names(self.redis, self.fits)
        self.upkeep = Upkeep(self.redis, self.tickets)
