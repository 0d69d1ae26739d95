"""`crowdprior.fit`. It loads the readers and models only when it is called, since the light install cannot run them."""

from typing import Unpack

from crowdprior.extras import extra, require_unix
from crowdprior.keywords import FitKeywords, StudyFile, StudyFiles
from crowdprior.priors.priors import Priors
from crowdprior.public import public
from crowdprior.uploads import study_fields, study_files


@public
def fit(
    responses: StudyFiles,
    bins: StudyFile | None = None,
    *,
    participants: StudyFile | None = None,
    progress: bool = True,
    **keywords: Unpack[FitKeywords],
) -> Priors:
    """Fit a study in this process, with no service. The first call fetches Stan and compiles the model.

    Parameters
    ----------
    responses : path, open file or DataFrame, or a list of them
        What the participants answered, as their experiment saved it.
    bins : path, open file or DataFrame, optional
        Each item's bins, with a `label`, or `lower` and `upper`.
    participants : path, open file or DataFrame, optional
        Each participant's group.
    progress : bool
        Whether to show a progress bar.
    model : {"crowd", "franke2016"}, default "crowd"
    seed : int, optional
        The same study and seed give the same numbers. By default a fixed one.
    exclude : id or list of ids, optional
        Participants to leave out.
    exclude_flagged : str or list of str, optional
        Leave out whoever has one of these kinds of flag: "random", "level", "same_answer", "outlier" or "fast".
    settings : dict, optional
        The model's settings, such as ``{"draws": 1000}``.
    **reading
        How to read the files, such as `item_column`, `where` or `bin_edges`. Most files need none, and a refusal
        names the one that would help. ``crowdprior fit --help`` describes them all.

    Returns
    -------
    Priors

    Raises
    ------
    Refused
        If the files cannot be read, or could be read in two ways.
    FitFailed
        If the model does not converge.

    Examples
    --------
    >>> priors = crowdprior.fit("responses.csv", "bins.csv", exclude=["p02"], progress=False)
    >>> priors.served["watch"]["participants"]
    23
    """
    require_unix()
    extra("crowdprior_stan")
    from crowdprior import local

    return local.fit_files(study_files(responses, bins, participants), study_fields(keywords), progress)
