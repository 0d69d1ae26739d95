"""Fitting studies on a service, publishing fits and fetching priors."""

import logging
import math
import os
import time
from collections.abc import Mapping
from typing import Any, Self, Unpack
from urllib.parse import unquote

import orjson
from numpy.typing import ArrayLike

from crowdprior.client.connection import Connection, parsed, path
from crowdprior.client.remote import OnService
from crowdprior.errors import BadInput, CrowdpriorError, FitFailed, Unreachable
from crowdprior.keywords import BayesKeywords, FitKeywords, StudyFile, StudyFiles
from crowdprior.plain import plain_fields, seconds
from crowdprior.priors.asking import with_arrays
from crowdprior.priors.bayes import Solution
from crowdprior.priors.item import FittedItem
from crowdprior.priors.origin import Json
from crowdprior.priors.prior import Prior
from crowdprior.priors.priors import Priors
from crowdprior.progress import progress_bar
from crowdprior.public import public
from crowdprior.uploads import study_fields, study_files

PROGRESS_SECONDS = 1
# A fit's id, or what has one: its priors, or the dict that describes it.
type FitReference = str | Priors | Mapping[str, Any]


class Client:
    """Calls one crowdprior service.

    Parameters
    ----------
    url : str, default the variable CROWDPRIOR_URL
        Such as "http://127.0.0.1:8000".
    token : str, default the variable CROWDPRIOR_TOKEN
        Needed where the service has tokens, or is run by another user.
    patience : float
        For how many seconds a call bears with a busy or restarting service.

    Examples
    --------
    >>> client = crowdprior.Client()
    >>> client.prior("prices", "watch").source
    'prices@1'
    """

    @public
    def __init__(self, url: str | None = None, token: str | None = None, patience: float = 60) -> None:
        url = url or os.environ.get("CROWDPRIOR_URL")
        # No default address: on a shared machine, whoever listens there would be sent the study and the token.
        if not url:
            raise CrowdpriorError("Give the service's address, such as http://127.0.0.1:8000, or set CROWDPRIOR_URL.")
        self._connection = Connection(url, token or os.environ.get("CROWDPRIOR_TOKEN"), seconds("patience", patience))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.session.close()

    def __repr__(self) -> str:
        return f"<Client of {self._connection.url}>"

    @public
    def health(self) -> Json:
        """Give the state of the workers, the queue and Redis. A service that is not ready refuses.

        Returns
        -------
        dict

        Examples
        --------
        >>> client.health()["redis"]["durable"]
        True
        """
        return self._connection.json("GET", "/health")

    @public
    def dry_run(
        self,
        responses: StudyFiles,
        bins: StudyFile | None = None,
        *,
        participants: StudyFile | None = None,
        **keywords: Unpack[FitKeywords],
    ) -> Json:
        """Show how a study's files are understood. Nothing is stored.

        Parameters
        ----------
        responses, bins, participants, **reading
            As for `crowdprior.fit`.
        model, seed, exclude, exclude_flagged, settings
            If any is given, what a fit would refuse is refused here too.

        Returns
        -------
        dict
            With the `counts`, the `items`, each column's role in `files`, and what was `left_out`.

        Examples
        --------
        >>> client.dry_run("responses.csv", "bins.csv")["counts"]["participants"]
        24
        """
        upload = _upload(responses, bins, participants, keywords)
        return self._connection.json("POST", path("datasets"), params={"dry_run": "true"}, **upload)

    @public
    def submit(
        self,
        responses: StudyFiles,
        bins: StudyFile | None = None,
        *,
        participants: StudyFile | None = None,
        **keywords: Unpack[FitKeywords],
    ) -> Json:
        """Send a study and queue its fit, without waiting for it.

        Parameters
        ----------
        responses, bins, participants, model, seed, exclude, exclude_flagged, settings, **reading
            As for `crowdprior.fit`.

        Returns
        -------
        dict
            The fit, with its `id` and `state`.

        Examples
        --------
        >>> client.submit("responses.csv", "bins.csv", seed=7)["seed"]
        7
        """
        return self._connection.json("POST", path("fits"), **_upload(responses, bins, participants, keywords))

    @public
    def wait(self, fit_id: FitReference, progress: bool = True, timeout: float | None = None) -> Json:
        """Wait until a fit has succeeded.

        Parameters
        ----------
        fit_id : str
            Or what `submit` gave.
        progress : bool
            Whether to show a progress bar.
        timeout : float, optional
            In seconds. When it runs out, `Unreachable` is raised, and the fit goes on.

        Returns
        -------
        dict
            The fit, with its `parameters` and `diagnostics`.

        Examples
        --------
        >>> queued = client.submit("responses.csv", "bins.csv", seed=7)
        >>> client.wait(queued["id"], progress=False)["state"]
        'succeeded'
        """
        fit_id = _id_of(fit_id)
        deadline = time.monotonic() + (math.inf if timeout is None else seconds("timeout", timeout))
        with progress_bar(progress) as show:
            fit = self._poll(fit_id, deadline)
            while fit["state"] in ("queued", "running"):
                if time.monotonic() >= deadline:
                    raise Unreachable(f"Fit {fit_id} is still {fit['state']} after {timeout:g} s. It goes on.")
                show(fit["progress"])
                fit = self._poll(fit_id, deadline)
        if fit["state"] == "failed":
            raise FitFailed(fit)
        return fit

    @public
    def fit(
        self,
        responses: StudyFiles,
        bins: StudyFile | None = None,
        *,
        participants: StudyFile | None = None,
        progress: bool = True,
        **keywords: Unpack[FitKeywords],
    ) -> Priors:
        """Send a study, wait for its fit, and fetch the priors. The study stays on the service.

        Parameters
        ----------
        responses, bins, participants, progress, model, seed, exclude, exclude_flagged, settings, **reading
            As for `crowdprior.fit`, which gives the same numbers.

        Returns
        -------
        Priors
            Their `source` is the fit's id.

        Examples
        --------
        >>> len(client.fit("responses.csv", "bins.csv", progress=False))
        4
        """
        fit = self.wait(self.submit(responses, bins, participants=participants, **keywords), progress)
        origin = self._origin(fit)
        origin.notes = fit["notes"]
        served = self._connection.json("GET", path("priors", fit["id"]))
        return Priors(served["items"], origin, fit["id"])

    @public
    def priors(self, source: str, mass: float | None = None) -> Priors:
        """Fetch a fit's priors. Fetched by name, they stay with that version, whatever is published later.

        Parameters
        ----------
        source : str
            A fit's id, a name for its latest version, or name@version.
        mass : float, default 0.95
            The share of the draws that each bin's HDI holds.

        Returns
        -------
        Priors

        Examples
        --------
        >>> client.priors("prices").source
        'prices@1'
        """
        pinned, served = self._fetch_pinned(path("priors", source), source, mass)
        fit_id = next(iter(served["items"].values()))["fit"]
        return Priors(served["items"], OnService(self._connection, fit_id, pinned), pinned)

    @public
    def prior(self, source: str, item: str, mass: float | None = None) -> Prior:
        """Fetch one item's prior.

        Parameters
        ----------
        source : str
            A fit's id, a name for its latest version, or name@version.
        item : str
        mass : float, default 0.95
            The share of the draws that each bin's HDI holds.

        Returns
        -------
        Prior

        Examples
        --------
        >>> client.prior("prices@1", "watch", mass=0.5).hdi["mass"]
        0.5
        """
        pinned, served = self._fetch_pinned(path("priors", source, item), source, mass)
        return Prior(FittedItem(served, OnService(self._connection, served["fit"], pinned)), pinned)

    @public
    def bayes(
        self,
        prior: ArrayLike | Prior | None = None,
        likelihood: ArrayLike = (),
        *,
        posterior: ArrayLike | Prior | None = None,
        **keywords: Unpack[BayesKeywords],
    ) -> Solution:
        """Apply Bayes' rule, forwards from a prior or backwards from a posterior.

        Parameters
        ----------
        prior : list of float, Prior, or "source/item"
            As numbers, a weight for each bin, on any scale.
        likelihood : list of float
            The probability of the data, given each bin.
        posterior : list of float, Prior, or "source/item"
            In place of `prior`, to find the prior that it implies.
        odds, edges, lowest, highest, mass
            As for `Prior.update`.

        Returns
        -------
        dict
            With `probabilities`, `hdi`, `evidence` and `odds`.

        Examples
        --------
        >>> client.bayes([0.2, 0.8], [0.75, 0.25])["probabilities"].round(3)
        array([0.429, 0.571])
        """
        if (prior is None) == (posterior is None):
            raise BadInput.of_messages(["Give either prior, or posterior to run backwards."])
        given = posterior if prior is None else prior
        if isinstance(given, Prior):
            return given.update(likelihood, backwards=prior is None, **keywords)
        body = plain_fields({"prior": prior, "posterior": posterior, "likelihood": likelihood, **keywords})
        return with_arrays(self._connection.json("POST", path("bayes"), body=body))

    @public
    def publish(self, name: str, fit_id: FitReference) -> Json:
        """Publish a fit as a name's next version. A version never changes.

        It logs a warning if another study had the name, or if the priors show values that participants gave.

        Parameters
        ----------
        name : str
        fit_id : str or Priors
            A fit on this service. An earlier version, such as "prices@1", makes that one's priors the latest again.

        Returns
        -------
        dict
            With the `name` and `version`, and any such warnings in `notes`.

        Examples
        --------
        >>> fitted = client.fit("responses.csv", "bins.csv", progress=False)
        >>> client.publish("prices", fitted.source)["version"]
        1
        """
        version = self._connection.json("PUT", path("priors", name), body={"fit": _id_of(fit_id)})
        for note in version.get("notes", []):
            logging.getLogger("crowdprior").warning(note)
        return version

    @public
    def names(self) -> list[Json]:
        """List the published names, each with its latest version.

        Returns
        -------
        list of dict

        Examples
        --------
        >>> "prices" in [version["name"] for version in client.names()]
        True
        """
        return list(self._connection.pages(path("priors"), "names"))

    @public
    def versions(self, name: str) -> list[Json]:
        """List a name's versions, the oldest first.

        Parameters
        ----------
        name : str

        Returns
        -------
        list of dict
            Each with its `version`, `fit` and `dataset`.

        Examples
        --------
        >>> client.versions("prices")[0]["version"]
        1
        """
        return self._connection.json("GET", path("versions", name))["versions"]

    @public
    def fits(self) -> list[Json]:
        """List the fits, the newest first.

        Returns
        -------
        list of dict

        Examples
        --------
        >>> priors.source in [fit["id"] for fit in client.fits()]
        True
        """
        return list(self._connection.pages(path("fits"), "fits"))

    @public
    def get_fit(self, fit_id: FitReference) -> Json:
        """Fetch a fit's state and, once it has ended, its parameters and diagnostics.

        Parameters
        ----------
        fit_id : str or Priors

        Returns
        -------
        dict

        Examples
        --------
        >>> client.get_fit(priors.source)["state"]
        'succeeded'
        """
        return self._origin(fit_id).fit()

    @public
    def get_dataset(self, dataset_id: str) -> Json:
        """Fetch how a stored study was understood.

        Parameters
        ----------
        dataset_id : str

        Returns
        -------
        dict

        Examples
        --------
        >>> client.get_dataset(priors.fit["dataset"])["counts"]["items"]
        4
        """
        return self._connection.json("GET", path("datasets", dataset_id))

    @public
    def checks(self, fit_id: FitReference) -> Json:
        """Wait for a fit's posterior predictive checks, and fetch them.

        Parameters
        ----------
        fit_id : str or Priors

        Returns
        -------
        dict

        Examples
        --------
        >>> len(client.checks(priors.source)["participants"])
        24
        """
        return self._origin(fit_id).checks()

    @public
    def report(self, fit_id: FitReference) -> bytes:
        """Fetch a fit's report.

        Parameters
        ----------
        fit_id : str or Priors

        Returns
        -------
        bytes
            One self-contained HTML file.

        Examples
        --------
        >>> with open("report.html", "wb") as file:
        ...     _ = file.write(client.report(priors.source))
        """
        return self._origin(fit_id).report()

    @public
    def stop(self, fit_id: FitReference) -> Json:
        """Stop a fit that is queued or running. One that has ended stays as it is.

        Parameters
        ----------
        fit_id : str
            Or what `submit` gave.

        Returns
        -------
        dict
            The fit.

        Examples
        --------
        >>> queued = client.submit("responses.csv", "bins.csv", model="franke2016", seed=8)
        >>> client.stop(queued["id"])["state"]
        'failed'
        """
        return self._connection.json("POST", path("fits", _id_of(fit_id), "stop"))

    @public
    def delete(self, fit_id: FitReference, force: bool = False) -> None:
        """Delete a fit. Its study stays.

        Parameters
        ----------
        fit_id : str or Priors
        force : bool
            Delete it even if it is published, which withdraws its versions for good.

        Examples
        --------
        >>> client.delete(client.submit("responses.csv", "bins.csv", seed=9)["id"])
        """
        self._connection.send("DELETE", path("fits", _id_of(fit_id)), params={"force": str(force).lower()})

    @public
    def delete_dataset(self, dataset_id: str, fits: bool = False, force: bool = False) -> None:
        """Erase a study's answers from the service.

        Parameters
        ----------
        dataset_id : str
        fits : bool
            Delete its fits too. Without this, a study that has fits is refused.
        force : bool
            Delete even those that are published.

        Examples
        --------
        >>> queued = client.submit("responses.csv", "bins.csv", where="participant!=p09")
        >>> client.delete_dataset(queued["dataset"], fits=True)
        """
        query = {"fits": str(fits).lower(), "force": str(force).lower()}
        self._connection.send("DELETE", path("datasets", dataset_id), params=query)

    def _origin(self, fit: FitReference) -> OnService:
        fit_id = _id_of(fit)
        return OnService(self._connection, fit_id, fit_id)

    def _fetch_pinned(self, address: str, source: str, mass: float | None) -> tuple[str, Any]:
        """Fetch priors and their version, so that draws come from the same one whatever is published meanwhile."""
        reply = self._connection.send("GET", address, params=plain_fields({"mass": mass}))
        # Such as /v1/priors/prices@2/watch?mass=0.5. A source that was pinned already has none.
        location = reply.headers.get("Content-Location", "")
        after_priors = location.partition("/v1/priors/")[2].partition("?")[0]
        pinned = unquote(after_priors.partition("/")[0])
        return pinned or source, parsed(reply)

    def _poll(self, fit_id: str, deadline: float) -> Json:
        time_left = max(deadline - time.monotonic(), 0)
        return self._connection.json("GET", path("fits", fit_id), params={"wait": min(time_left, PROGRESS_SECONDS)})


def _upload(
    responses: StudyFiles, bins: StudyFile | None, participants: StudyFile | None, keywords: Mapping[str, Any]
) -> Json:
    """Give a study as a form. Its fields go as JSON, so that the service sees lists and numbers as they were given."""
    return {
        "files": study_files(responses, bins, participants),
        "data": {"options": orjson.dumps(study_fields(keywords))},
    }


def _id_of(fit: FitReference) -> str:
    if isinstance(fit, Priors):
        return next(iter(fit.served.values()))["fit"]
    fit_id = fit.get("id") if isinstance(fit, Mapping) else fit
    if not isinstance(fit_id, str):
        raise BadInput.of_field("fit_id", "must be a fit's id, its Priors, or what submit gave")
    return fit_id
