"""Fitting studies, publishing fits and fetching priors."""

import math
import os
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self
from urllib.parse import unquote

import orjson
from numpy.typing import ArrayLike
from requests import Response

from crowdprior.client.connection import Connection, parsed, path
from crowdprior.errors import Conflict, CrowdpriorError, FitFailed, Refused, Unreachable
from crowdprior.priors.bayes import Solution
from crowdprior.priors.draws import Draws, unpack
from crowdprior.priors.prior import Prior, with_arrays
from crowdprior.priors.priors import BUNDLE, Priors
from crowdprior.progress import progress_bar
from crowdprior.uploads import StudyFile, StudyFiles, participant_ids, study_files

PROGRESS_SECONDS = 1
CHECKS_PAUSE_SECONDS = 0.2
Json = dict[str, Any]


class RemoteDraws:
    """Fetches each item's draws once."""

    def __init__(self, connection: Connection, source: str) -> None:
        self.connection, self.source = connection, source
        self.packed: dict[str, bytes] = {}

    def __call__(self, item: str) -> Draws:
        if item not in self.packed:
            self.packed[item] = self.connection.send("GET", path("draws", self.source, item)).content
        return unpack(self.packed[item])


class RemotePriors(Priors):
    """The priors of one fit or pinned version on a service."""

    def __init__(self, served: dict[str, Any], connection: Connection, source: str) -> None:
        super().__init__(served, RemoteDraws(connection, source), source)
        self._connection = connection

    def bundle(self) -> bytes:
        return self._connection.send("GET", path("exports", self.source, BUNDLE)).content


class Client:
    """Calls one service. `url` and `token` default to CROWDPRIOR_URL and CROWDPRIOR_TOKEN.

    A call bears with a busy or restarting service for `patience` seconds.
    """

    def __init__(self, url: str | None = None, token: str | None = None, patience: float = 60) -> None:
        # No default address: on a shared machine, whoever listens there would be sent the study and the token.
        if not (url := url or os.environ.get("CROWDPRIOR_URL")):
            raise CrowdpriorError("Give the service's address, such as http://127.0.0.1:8000, or set CROWDPRIOR_URL.")
        self._connection = Connection(url, token or os.environ.get("CROWDPRIOR_TOKEN"), patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.session.close()

    def health(self) -> Json:
        """Give the state of the workers, the queue and Redis. A service that is not ready refuses."""
        return self._connection.json("GET", "/health")

    def dry_run(
        self,
        responses: StudyFiles,
        bins: "StudyFile | None" = None,
        *,
        participants: "StudyFile | None" = None,
        **reading: Any,
    ) -> Json:
        """Show how the files are understood. Nothing is stored."""
        files = study_files(responses, bins, participants)
        return self._connection.json("POST", path("datasets"), params={"dry_run": "true"}, files=files, data=reading)

    def submit(
        self,
        responses: StudyFiles,
        bins: "StudyFile | None" = None,
        *,
        participants: "StudyFile | None" = None,
        model: str | None = None,
        seed: int | None = None,
        exclude: Iterable[Any] = (),
        settings: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> Json:
        """Queue a fit. Further keywords say how to read the files, such as participant_column."""
        choices = {
            "model": model,
            "seed": seed,
            "exclude": participant_ids(exclude),
            "settings": orjson.dumps(dict(settings or {}), option=orjson.OPT_SERIALIZE_NUMPY),
        }
        files = study_files(responses, bins, participants)
        return self._connection.json("POST", path("fits"), files=files, data=choices | reading)

    def wait(self, fit_id: str, progress: bool = True, timeout: float = math.inf) -> Json:
        """Wait until the fit has succeeded, and give it."""
        deadline = time.monotonic() + timeout
        with progress_bar(progress) as show:
            while (fit := self._poll(fit_id, deadline))["state"] in ("queued", "running"):
                if time.monotonic() >= deadline:
                    raise Unreachable(f"Fit {fit_id} is still {fit['state']} after {timeout:g} s. It goes on.")
                show(fit["progress"])
        if fit["state"] == "failed":
            raise FitFailed(fit)
        return fit

    def fit(
        self, responses: StudyFiles, bins: "StudyFile | None" = None, *, progress: bool = True, **choices: Any
    ) -> Priors:
        """Submit, wait, and fetch the priors, whose `source` is the fit's id."""
        return self.priors(self.wait(self.submit(responses, bins, **choices)["id"], progress)["id"])

    def priors(self, source: str, mass: float | None = None) -> Priors:
        """Fetch the priors of a fit's id, a name or name@version."""
        pinned, served = self._pinned(source, [], mass)
        return RemotePriors(served["items"], self._connection, pinned)

    def prior(self, source: str, item: str, mass: float | None = None) -> Prior:
        """Fetch one item's prior, from a fit's id, a name or name@version."""
        pinned, served = self._pinned(source, [item], mass)
        return Prior(served, RemoteDraws(self._connection, pinned), pinned)

    def bayes(self, prior: "ArrayLike | None" = None, likelihood: ArrayLike = (), **request: Any) -> Solution:
        """Apply Bayes' rule to plain numbers or "source/item". With `posterior` for `prior`, it runs backwards."""
        if request.get("edges") is not None:
            # JSON has no infinity, so they go as text.
            request["edges"] = [str(float(edge)) for edge in request["edges"]]
        request |= {"prior": prior, "likelihood": likelihood}
        given = {field: value for field, value in request.items() if value is not None}
        return with_arrays(self._connection.json("POST", path("bayes"), body=given))

    def publish(self, name: str, fit_id: str) -> Json:
        """Publish a fit as a name's next version, and give that version."""
        return self._connection.json("PUT", path("priors", name), body={"fit": fit_id})

    def names(self) -> list[Json]:
        """List the names, each with its latest version."""
        return list(self._connection.pages(path("priors"), "names"))

    def versions(self, name: str) -> list[Json]:
        """List a name's versions, the oldest first."""
        return self._connection.json("GET", path("versions", name))["versions"]

    def fits(self) -> list[Json]:
        """List the fits, the newest first."""
        return list(self._connection.pages(path("fits"), "fits"))

    def get_fit(self, fit_id: str) -> Json:
        """Fetch a fit's state, and once it has ended its parameters and diagnostics."""
        return self._connection.json("GET", path("fits", fit_id))

    def get_dataset(self, dataset_id: str) -> Json:
        """Fetch how a study was understood."""
        return self._connection.json("GET", path("datasets", dataset_id))

    def checks(self, fit_id: str) -> Json:
        """Wait for a fit's posterior predictive checks, and give them."""
        return parsed(self._after_checks(fit_id, "checks"))

    def report(self, fit_id: str) -> bytes:
        """Fetch the report, one self-contained HTML file."""
        return self._after_checks(fit_id, "report").content

    def stop(self, fit_id: str) -> Json:
        """Stop a fit that is queued or running."""
        return self._connection.json("POST", path("fits", fit_id, "stop"))

    def delete(self, fit_id: str, force: bool = False) -> None:
        """Delete a fit. `force` deletes even a published one, and withdraws its versions for good."""
        self._connection.send("DELETE", path("fits", fit_id), params={"force": str(force).lower()})

    def delete_dataset(self, dataset_id: str, fits: bool = False, force: bool = False) -> None:
        """Erase a study, and with `fits` all its fits. `force` deletes even published ones."""
        query = {"fits": str(fits).lower(), "force": str(force).lower()}
        self._connection.send("DELETE", path("datasets", dataset_id), params=query)

    def _pinned(self, source: str, item: list[str], mass: float | None) -> tuple[str, Any]:
        """Fetch priors and their version, so that draws come from the same one whatever is published meanwhile."""
        reply = self._connection.send("GET", path("priors", source, *item), params={"mass": mass})
        pinned = reply.headers.get("Content-Location", "").partition("/v1/priors/")[2]
        return unquote(pinned.partition("?")[0].partition("/")[0]) or source, parsed(reply)

    def _after_checks(self, fit_id: str, resource: str) -> Response:
        """Fetch what needs the checks. Asking runs failed ones again, which may take longer than one call is held."""
        self._await_checks(fit_id)
        try:
            return self._connection.send("GET", path("fits", fit_id, resource))
        except Refused as error:
            if error.status != Conflict.status or self.get_fit(fit_id)["checks"] not in ("pending", "ready"):
                raise
        self._await_checks(fit_id)
        return self._connection.send("GET", path("fits", fit_id, resource))

    def _await_checks(self, fit_id: str) -> None:
        while self.get_fit(fit_id)["checks"] == "pending":
            time.sleep(CHECKS_PAUSE_SECONDS)

    def _poll(self, fit_id: str, deadline: float) -> Json:
        wait = {"wait": min(max(deadline - time.monotonic(), 0), PROGRESS_SECONDS)}
        return self._connection.json("GET", path("fits", fit_id), params=wait)
