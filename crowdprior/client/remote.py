"""A fit on a service, as the origin of its priors."""

import time

from requests import Response

from crowdprior.client.connection import Connection, parsed, path
from crowdprior.errors import Conflict
from crowdprior.priors.origin import Json, Origin
from crowdprior.priors.priors import BUNDLE

CHECKS_PAUSE_SECONDS = 0.2


class OnService(Origin):
    """`source` is the fit's id or a pinned name@version. Each item's draws are fetched once."""

    def __init__(self, connection: Connection, fit_id: str, source: str) -> None:
        self.connection = connection
        self.fit_id = fit_id
        self.source = source
        self.fetched: dict[str, bytes] = {}

    def packed_draws(self, item: str) -> bytes:
        if item not in self.fetched:
            self.fetched[item] = self.connection.send("GET", path("draws", self.source, item)).content
        return self.fetched[item]

    def fit(self) -> Json:
        return self.connection.json("GET", path("fits", self.fit_id))

    def dataset(self) -> Json:
        return self.connection.json("GET", path("datasets", self.fit()["dataset"]))

    def checks(self) -> Json:
        return parsed(self._after_checks("checks"))

    def report(self) -> bytes:
        return self._after_checks("report").content

    def bundle(self) -> bytes:
        return self.connection.send("GET", path("exports", self.source, BUNDLE)).content

    def _after_checks(self, resource: str) -> Response:
        """Fetch what needs the checks. Asking runs failed ones again, which may take longer than one call is held."""
        self._await_checks()
        try:
            return self.connection.send("GET", path("fits", self.fit_id, resource))
        except Conflict:
            if self.fit()["checks"] not in ("pending", "ready"):
                raise
        self._await_checks()
        return self.connection.send("GET", path("fits", self.fit_id, resource))

    def _await_checks(self) -> None:
        while self.fit()["checks"] == "pending":
            time.sleep(CHECKS_PAUSE_SECONDS)
