"""A stored study and its notes, as they would be had some participants' answers not been in the files."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from crowdprior.bins import Bin
from crowdprior.errors import BadInput
from crowdprior.readers import labels
from crowdprior.readers.bins import disorder
from crowdprior.readers.findings import shown
from crowdprior.readers.inferring import FROM_BALLS, BinsOf, bins_from_texts, shared_categories, unclear_bins
from crowdprior.readers.items import with_stated_scale
from crowdprior.readers.locating import bin_numbers
from crowdprior.readers.notes import NOBODY, NoteSources, word_notes
from crowdprior.readers.summary import Dataset, Inference, ItemRead
from crowdprior.shapes import Ints, Mask
from crowdprior.study.scale import NOWHERE, Scale
from crowdprior.study.study import Item, Study
from crowdprior.study.tasks import Answers, Choices, Comparisons, Numbers, Quantiles, Sliders

# How the notes begin, in a summary stored before 0.3.0, that are about the files and about nobody's answers.
_ABOUT_FILES = ("Left out rows above the header", "Files with no participant column", "With no bins file")
_NO_SLIDERS = "With no bins file and no sliders"


def notes_without(study: Study, dataset: Dataset, exclude: Collection[str]) -> list[str]:
    """Give the reading's notes without these participants. `study` is the whole one that `dataset` describes."""
    if not exclude:
        return list(dataset["notes"])
    sources = dataset.get("note_sources") or _older_note_sources(dataset)
    return word_notes(study.without(exclude), sources, exclude)


def items_with_inferred_bins(dataset: Dataset) -> dict[str, Inference]:
    """Give the items whose bins were inferred from what people chose, each with how. It is plain JSON.

    The names alone would not do: bins 1 to 5 lose an unused 3 if they are labels, and keep it if they are positions.
    """
    if "inferred_bins" in dataset:
        return dataset["inferred_bins"]
    inferences = {item["name"]: _older_inference(item, dataset) for item in dataset["items"]}
    return {name: how for name, how in inferences.items() if how}


def study_without(study: Study, exclude: Collection[str], inferred_items: Mapping[str, Inference]) -> Study:
    """Drop these participants' answers, and infer the bins of `inferred_items` again from the answers that are kept."""
    kept = study.without(exclude)
    if not exclude:
        return kept
    items = {item.name: item for item in kept.items if item.name in inferred_items}
    bins_of = _infer_again(items, inferred_items)
    for name, item in items.items():
        moved = _on_bins(item, bins_of.get(name, ()), inferred_items[name])
        items[name] = with_stated_scale(moved, inferred_items[name]["scale"])
    return replace(kept, items=tuple(items.get(item.name, item) for item in kept.items))


def _older_note_sources(dataset: Dataset) -> NoteSources:
    """An older summary does not say whose answers led to a note, so only the notes on the files are kept."""
    remarks = {note: {NOBODY: 1} for note in dataset["notes"] if note.startswith(_ABOUT_FILES)}
    return NoteSources(counted={}, remarks=remarks, listed_items=[], remarks_on_all=[])


def _older_inference(item: ItemRead, dataset: Dataset) -> Inference | None:
    """Tell from an older summary's notes how an item's bins were inferred, if they were."""
    tasks = set(item["tasks"])
    from_balls = "slider" in tasks and FROM_BALLS in dataset["notes"]
    from_choices = tasks.isdisjoint({"slider", "probability"}) and _NO_SLIDERS in " ".join(dataset["notes"])
    if not item["bins"] or not (from_balls or from_choices):
        return None
    in_own_layout = any(file["layout"] == "own" and file["bins_by"] == "index1" for file in dataset["files"])
    by_index = in_own_layout or tasks.isdisjoint({"slider", "choice"})
    return Inference(bins_by="index1" if by_index else None, scale=None, decimal=None)


def _infer_again(items: dict[str, Item], inferred_items: Mapping[str, Inference]) -> BinsOf:
    """Give the bins that the items' answers name. Items that were inferred in one way are again judged together."""
    alike: dict[str | None, dict[str, list[str]]] = {}
    for name, item in items.items():
        texts = [item.scale.bins[number].label for number in _named_bins(item)]
        if texts:
            alike.setdefault(inferred_items[name]["bins_by"], {})[name] = texts
    # Labels that were categories may stay so.
    categories = {name for name, item in items.items() if item[Choices] or item.scale.kind == "categories"}
    bins_of: BinsOf = {}
    for bins_by, texts_of in alike.items():
        how = inferred_items[next(iter(texts_of))].copy()
        if bins_by == "index0":
            # In the study, their labels count from 1.
            how["bins_by"] = "index1"
        bins_of |= bins_from_texts(texts_of, categories, how)
        for name, texts in texts_of.items():
            if name not in bins_of:
                raise _refusal(name, unclear_bins(texts))
    return bins_of | shared_categories(bins_of, items)


def _named_bins(item: Item) -> Ints:
    """Give the bins that somebody chose, compared, gave a ball, or named in place of a number."""
    numbers = item[Numbers]
    with_balls = np.flatnonzero(item[Sliders].ratings.any(axis=0))
    named_for_numbers = numbers.bin[~_binned_by_value(numbers, item.scale)]
    named = [item[Choices].bin, item[Comparisons].chosen, item[Comparisons].other, with_balls, named_for_numbers]
    return np.unique(np.concatenate(named))


def _binned_by_value(numbers: Numbers, scale: Scale) -> Mask:
    return scale.bin_of(numbers.value) == numbers.bin


def _on_bins(item: Item, bins: tuple[Bin, ...], how: Inference) -> Item:
    """Move an item's answers to these bins, which are none if only typed numbers are left."""
    faults = disorder(list(bins)) if bins else []
    if faults:
        _, cause = faults[0]
        raise _refusal(item.name, cause)
    scale = Scale(bins, item.scale.stated)
    typed = np.concatenate([item[Quantiles].value, item[Numbers].value[_binned_by_value(item[Numbers], item.scale)]])
    if bins and (scale.bin_of(typed) == NOWHERE).any():
        raise _refusal(item.name, "has a number that is outside all its bins")
    new_number = _new_numbers(item.scale.bins, bins, how["decimal"])
    moved = [_renumbered(answers, new_number, item.scale, scale) for answers in item.answers.values()]
    return replace(item, scale=scale).having(*moved)


def _new_numbers(old: tuple[Bin, ...], new: tuple[Bin, ...], decimal: str | None) -> Ints:
    """Give each old bin's number among the new. A label such as `bin2` may have become `2`."""
    texts = np.array([bin.label for bin in old], object)
    _, indices = bin_numbers(texts, decimal)
    by_label = np.array(labels.find_labels(list(texts), new))
    by_index = np.array(labels.find_labels([f"{index:g}" for index in indices], new))
    return np.where(by_label == NOWHERE, by_index, by_label)


def _renumbered(answers: Answers, new_number: Ints, old: Scale, new: Scale) -> Answers:
    if isinstance(answers, Sliders):
        becomes = new_number[:, None] == np.arange(len(new))  # (old bin, new bin)
        answers = replace(answers, ratings=answers.ratings @ becomes)
        participant, cells = answers.to_cells()
        return answers.from_cells(participant, cells, len(new))
    participant, cells = answers.to_cells()
    bin = np.where(cells.bin == NOWHERE, NOWHERE, new_number[cells.bin])
    other_bin = np.where(cells.other_bin == NOWHERE, NOWHERE, new_number[cells.other_bin])
    if isinstance(answers, Numbers):
        bin = np.where(_binned_by_value(answers, old), new.bin_of(answers.value), bin)
    return answers.from_cells(participant, cells._replace(bin=bin, other_bin=other_bin), len(new))


def _refusal(item: str, cause: str) -> BadInput:
    advice = "Its bins are only those that the kept participants chose. Upload the study again with its bins."
    return BadInput.of_field("exclude", f"leaves item {shown(item)} so that it {cause}", advice)
