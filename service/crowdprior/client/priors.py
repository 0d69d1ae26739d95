"""Served priors, as arrays and DataFrames. Each stays with the version that it was fetched from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdprior.client.connection import Connection, path
from crowdprior.priors.table import COLUMNS, rows

if TYPE_CHECKING:
    import pandas as pd

Answer = dict[str, Any]


def with_arrays(value: Any) -> Any:
    """An answer with each list of numbers as an array."""
    if isinstance(value, dict):
        return {field: with_arrays(inner) for field, inner in value.items()}
    return np.array(value) if isinstance(value, list) and value and isinstance(value[0], int | float) else value


def apply_bayes(connection: Connection, request: dict[str, Any]) -> Answer:
    if request.get("edges") is not None:
        # JSON has no infinity, so they go as text.
        request = request | {"edges": [str(float(edge)) for edge in request["edges"]]}
    given = {field: value for field, value in request.items() if value is not None}
    return with_arrays(connection.json("POST", path("bayes"), body=given))


def _frame(priors: Iterable[Answer]) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame([row for prior in priors for row in rows(prior)], columns=list(COLUMNS))
    return frame.astype(dict.fromkeys(("lower", "upper", "mean_slider"), float))


class Prior:
    """One item's prior. Questions take the API's parameters, such as mass, lowest and highest, as keywords."""

    def __init__(self, connection: Connection, source: str, served: Answer) -> None:
        self._connection, self.source, self.served = connection, source, served
        self.item: str = served["item"]
        self.bins: list[dict[str, Any]] = served["bins"]
        self.probabilities: NDArray[np.float64] = np.array(served["probabilities"])
        self.hdi: Answer = with_arrays(served["hdi"])

    def __repr__(self) -> str:
        return f"<Prior {self.item!r} from {self.source}: {len(self.bins)} bins>"

    def to_frame(self) -> "pd.DataFrame":
        return _frame([self.served])

    def draws(self, n: int = 500, **query: Any) -> NDArray[np.float64]:
        """(draw, bin)."""
        return Priors(self._connection, self.source, {}).draws(n, item=self.item, **query)[self.item]

    def mean(self, **query: Any) -> Answer:
        return self._ask(["mean"], query)

    def probability(self, at_least: float | None = None, at_most: float | None = None, **query: Any) -> Answer:
        return self._ask(["probability"], query | {"at_least": at_least, "at_most": at_most})

    def quantiles(self, p: Sequence[float] | None = None, **query: Any) -> Answer:
        return self._ask(["quantiles"], query | {"p": p})

    def rebin(self, edges: Sequence[float], **query: Any) -> Answer:
        return self._ask(["bins"], query | {"edges": edges})

    def stand_in(self, **query: Any) -> Answer:
        return self._ask(["stand-in"], query)

    def minus(self, other: "Prior", question: str = "mean", **query: Any) -> Answer:
        """The difference in mean, probability, quantiles or bins."""
        return self._ask(["difference", question], query | {"other_source": other.source, "other_item": other.item})

    def update(self, likelihood: ArrayLike, **request: Any) -> Answer:
        """Bayes' rule, draw by draw."""
        given = {"prior": f"{self.source}/{self.item}", "likelihood": likelihood}
        return apply_bayes(self._connection, request | given)

    def _ask(self, question: list[str], query: dict[str, Any]) -> Answer:
        address = path("questions", self.source, *question, self.item)
        return with_arrays(self._connection.json("GET", address, params=query))


class Priors(Mapping[str, Prior]):
    """A fit's priors, by item."""

    def __init__(self, connection: Connection, source: str, served: dict[str, Answer]) -> None:
        self._connection, self.source, self.served = connection, source, served

    def __getitem__(self, item: str) -> Prior:
        return Prior(self._connection, self.source, self.served[item])

    def __iter__(self) -> Iterator[str]:
        return iter(self.served)

    def __len__(self) -> int:
        return len(self.served)

    def __repr__(self) -> str:
        return f"<Priors from {self.source}: {len(self)} items>"

    def to_frame(self) -> "pd.DataFrame":
        return _frame(self.served.values())

    def draws(self, n: int = 500, **query: Any) -> dict[str, NDArray[np.float64]]:
        """Each item's (draw, bin). The same row of two items belongs together."""
        answer = self._connection.json("GET", path("draws", self.source), params=query | {"n": n})
        return {item: np.array(draws) for item, draws in answer["items"].items()}

    def export(self, file: str, **query: Any) -> bytes:
        """priors.csv, draws.csv, stan.json, priors.wppl or posterior.nc."""
        return self._connection.send("GET", path("exports", self.source, file), params=query).content
