"""`crowdprior.experiment` and `crowdprior.suggest_bins`. They load the readers only when they are called."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from crowdprior.errors import BadInput
from crowdprior.extras import extra
from crowdprior.keywords import ReadingKeywords, StudyFile, StudyFiles, Texts
from crowdprior.plain import plain_fields
from crowdprior.public import public
from crowdprior.saving import write_together
from crowdprior.uploads import as_upload, study_files

type Destination = str | os.PathLike[str]


@public
def experiment(
    items: StudyFile,
    out: Destination,
    *,
    task: Texts | None = None,
    items_each: int | None = None,
    between: Texts | None = None,
    rotate: Texts | None = None,
    ignore_columns: Texts | None = None,
    pairs: Texts | None = None,
    levels: str | Iterable[float] | None = None,
    attention_checks: int | None = None,
    consent: str | None = None,
    instructions: str | None = None,
    words: StudyFile | Mapping[str, str] | None = None,
    datapipe: str | None = None,
    datapipe_url: str | None = None,
    jatos: bool = False,
    completion: str | None = None,
    jspsych: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write an experiment that runs in participants' browsers, and whose files `fit` reads with no options.

    Parameters
    ----------
    items : path, open file or DataFrame
        A row for each item, with `item`, `context`, `question`, `bins` and `unit`. Further columns are factors.
    out : path
        The folder to write. Its index.html is the experiment.
    task : str or list of str, default "slider"
        Any of "slider", "number", "comparison", "choice", "quantile" and "probability".
    items_each : int, optional
        How many of the items each person gets. By default all.
    between, rotate : str or list of str, optional
        The factors of which a person sees one level: the same throughout, or another from item to item.
    ignore_columns : str or list of str, optional
        Columns of the items that are no factors.
    pairs : str or list of str, optional
        The bins to compare, such as "1-2,2-6". By default five pairs along the scale.
    levels : list of float, default (0.05, 0.5, 0.95)
        The quantiles to ask for.
    attention_checks : int, default 2
    consent, instructions : str, optional
        The text of those pages.
    words : path or dict, optional
        Any other text, by the keys that ``crowdprior words`` lists.
    datapipe, datapipe_url : str, optional
        Your experiment's id on DataPipe, and the address of a DataPipe of your own.
    jatos : bool
        Whether it is to run on JATOS. With neither host, each participant's file is a download.
    completion : str, optional
        Prolific's completion code, or any address to go to at the end.
    jspsych : path or address, optional
        Your own copy of jsPsych 8, in place of the one on unpkg.com.
    overwrite : bool
        Whether to replace an experiment that is there.

    Returns
    -------
    list of str
        What a participant will get, and what is left for you to set up.

    Examples
    --------
    >>> import pandas as pd
    >>> ferry = {"item": "ferry", "question": "How long is the crossing?", "bins": "0:90:10,inf", "unit": "minutes"}
    >>> summary = crowdprior.experiment(pd.DataFrame([ferry]), "site", task=["slider", "number"])
    >>> summary[0]
    'Items: 1. Tasks: slider, number. Factors: none.'
    """
    extra("crowdprior_stan")
    from crowdprior.experiment.attachments import from_folder
    from crowdprior.experiment.building import build_site
    from crowdprior.experiment.options import ExperimentOptions, is_address
    from crowdprior.experiment.words import checked_words, read_words

    own_words = {}
    if isinstance(words, Mapping):
        own_words = checked_words("words", words)
    elif words is not None:
        own_words = read_words(as_upload("words", words))
    for page, text in {"consent": consent, "instructions": instructions}.items():
        if text is not None:
            own_words |= checked_words(page, {page: text})
    if isinstance(jspsych, str | os.PathLike) and not is_address(str(jspsych)):
        jspsych = Path(jspsych).expanduser().absolute()

    design = {"task": task, "items_each": items_each, "between": between, "rotate": rotate, "pairs": pairs}
    trials = {"ignore_columns": ignore_columns, "levels": levels, "attention_checks": attention_checks}
    hosts = {"datapipe": datapipe, "datapipe_url": datapipe_url, "jatos": jatos, "completion": completion}
    options = ExperimentOptions.of(plain_fields({**design, **trials, **hosts, "jspsych": jspsych}))
    # Pictures are found from the folder of the items.
    folder = Path(items).expanduser().parent if isinstance(items, str | os.PathLike) else Path()
    site = build_site(as_upload("items", items), own_words, options, from_folder(folder))
    _write(site.files, Path(out).expanduser(), overwrite)
    return site.summary


@public
def suggest_bins(
    pilot: StudyFiles,
    out: Destination,
    *,
    items: StudyFile | None = None,
    count: int = 15,
    spacing: str | None = None,
    overwrite: bool = False,
    **reading: Unpack[ReadingKeywords],
) -> dict[str, str]:
    """Write an items.csv with round bins that suit a pilot's typed numbers.

    Parameters
    ----------
    pilot : path, open file or DataFrame, or a list of them
        The pilot's responses.
    out : path
        The file to write.
    items : path, open file or DataFrame, optional
        The pilot's items. Their texts and factors are kept, and the bins stay within their ranges.
    count : int
        How many bins each item gets. The highest is open.
    spacing : {"equal", "doubling"}, optional
        By default equal, and doubling for very skewed answers.
    overwrite : bool
        Whether to replace a file that is there.
    **reading
        How to read the pilot's files, as for `fit`.

    Returns
    -------
    dict
        Each item's bins, written as for `bin_edges`.

    Examples
    --------
    >>> import pandas as pd
    >>> pilot = pd.DataFrame({"participant": range(6), "item": "ferry", "guess": [10, 20, 25, 30, 45, 60]})
    >>> crowdprior.suggest_bins(pilot, "items.csv", count=8)
    {'ferry': '0:70:10,inf'}
    """
    extra("crowdprior_stan")
    from crowdprior.experiment.suggesting import SuggestionSchema, items_with_bins, suggested_bins
    from crowdprior.priors.queries import checked
    from crowdprior.readers.options import ReadOptions, ReadOptionsSchema
    from crowdprior.readers.reading import read_study

    wishes = checked(SuggestionSchema, plain_fields({"count": count, "spacing": spacing}))
    options = ReadOptions(**checked(ReadOptionsSchema, plain_fields(reading)))
    study = read_study([upload for _, upload in study_files(pilot, None)], None, options).study
    pilot_items = None if items is None else as_upload("items", items)
    bins_of = suggested_bins(study, pilot_items, **wishes)
    table = items_with_bins(study, pilot_items, bins_of)
    file = Path(out).expanduser()
    _write({file.name: table}, file.parent, overwrite)
    return bins_of


def _write(files: dict[str, bytes], folder: Path, overwrite: bool) -> None:
    contents = {folder / path: content for path, content in files.items()}
    for file in contents:
        if file.exists() and not overwrite:
            raise BadInput.of_field("out", f"would replace {file}", "Choose another, or say overwrite.")
    for file in contents:
        file.parent.mkdir(parents=True, exist_ok=True)
    write_together(contents)
