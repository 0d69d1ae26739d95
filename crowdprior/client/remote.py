"""A fit on a service, as the origin of its priors."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from requests import Response

from crowdprior.client.connection import Connection, parsed, path
from crowdprior.errors import Conflict, Refused
from crowdprior.plain import plain_fields
from crowdprior.priors.asking import with_arrays
from crowdprior.priors.origin import DrawsWithheld, Json, Origin
from crowdprior.priors.priors import BUNDLE

CHECKS_PAUSE_SECONDS = 0.2


@dataclass(frozen=True)
class RemoteQuestions:
    """Has the service work out an answer."""

    connection: Connection
    source: str

    @property
    def url(self) -> str:
        return self.connection.url

    def ask(self, question: str, query: Mapping[str, Any]) -> Any:
        address = path("questions", self.source, *question.split("/"))
        return with_arrays(self.connection.json("POST", address, body=plain_fields(query)))

    def bayes(self, item: str, query: Mapping[str, Any], forwards: bool) -> Any:
        given = {"prior" if forwards else "posterior": f"{self.source}/{item}"}
        return with_arrays(self.connection.json("POST", path("bayes"), body=plain_fields({**query, **given})))

    def methods(self, mass: float) -> str:
        return self.connection.json("GET", path("paper", self.source, "methods"), params={"mass": mass})["text"]

    def export(self, file: str, query: Mapping[str, Any]) -> bytes:
        fields = plain_fields(query)
        # An address holds a reach for each item as JSON.
        params = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in fields.items()}
        return self.connection.send("GET", path("exports", self.source, file), params=params).content


class OnService(Origin):
    """`source` is the fit's id or a pinned name@version. Each item's draws are fetched once."""

    service: RemoteQuestions

    def __init__(self, connection: Connection, fit_id: str, source: str) -> None:
        self.connection = connection
        self.fit_id = fit_id
        self.source = source
        self.service = RemoteQuestions(connection, source)
        self.fetched: dict[str, bytes] = {}

    def packed_draws(self, item: str) -> bytes:
        if item not in self.fetched:
            self.fetched[item] = self._fetch_draws(item)
        return self.fetched[item]

    def item_names(self) -> list[str]:
        return list(self.connection.json("GET", path("priors", self.source))["items"])

    def fit(self) -> Json:
        return self.connection.json("GET", path("fits", self.fit_id))

    def dataset(self) -> Json:
        return self.connection.json("GET", path("datasets", self.fit()["dataset"]))

    def checks(self) -> Json:
        return parsed(self._after_checks("checks"))

    def report(self) -> bytes:
        return self._after_checks("report").content

    def bundle(self) -> bytes:
        return self.service.export(BUNDLE, {})

    def _fetch_draws(self, item: str) -> bytes:
        try:
            return self.connection.send("GET", path("draws", self.source, item)).content
        except Refused as error:
            if error.status != DrawsWithheld.status:
                raise
            withheld = DrawsWithheld(error.detail, error.faults)
            withheld.service = self.service
            raise withheld from None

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
