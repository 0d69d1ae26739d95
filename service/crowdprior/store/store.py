"""Everything that is stored, behind one connection."""

from crowdprior.store.connection import Connection, connect
from crowdprior.store.datasets import Datasets
from crowdprior.store.fits import Fits
from crowdprior.store.names import Names
from crowdprior.store.results import Results
from crowdprior.store.tickets import Tickets
from crowdprior.store.upkeep import Upkeep


class Store:
    def __init__(self, redis: str | Connection) -> None:
        """From Redis's URL, or a connection to it."""
        self.redis = connect(redis) if isinstance(redis, str) else redis
        self.tickets = Tickets(self.redis)
        self.datasets = Datasets(self.redis)
        self.fits = Fits(self.redis, self.tickets)
        self.results = Results(self.redis, self.fits)
        self.names = Names(self.redis, self.fits)
        self.upkeep = Upkeep(self.redis, self.tickets)

    def with_own_connection(self) -> "Store":
        """For one thread. Borrowing from the pool takes several system calls, which is most of a quick read."""
        return Store(self.redis.client())
