"""Tables whose headers name the items, as survey tools write them. They hold other questions too."""

import re

from crowdprior.readers import labels
from crowdprior.readers.bins import EVERY_ITEM, Catalogue
from crowdprior.readers.findings import shown
from crowdprior.readers.names import families, is_missing, loose, numbered
from crowdprior.readers.pooling import lacks_item
from crowdprior.readers.sheet import Sheet
from crowdprior.readers.slots.headers import Slot, choices, grids, titles
from crowdprior.readers.slots.sliders import in_order, slider_slots

_ABOUT_SURVEY = re.compile(
    r"^(\w+Date|Progress|Finished|Status|Duration .*|Location\w+itude)$|_(First|Last|Page|Click) \w+$"
)
_RATINGS = re.compile(r'\[?("?[0-9.]+"? ?[,;|] ?){2,}"?[0-9.]*"?\]?')


def slider_questions(sheet: Sheet, catalogue: Catalogue) -> list[Slot]:
    """Find the items that have a column per bin, such as watch_1."""
    named, names = sheet.picked("slider_columns", sheet.taken()), titles(sheet)
    found = families({at: names.get(at, "") for at in named} if named else names)
    if len(named) > sum(map(len, found.values())):
        raise lacks_item(sheet)
    stems = {(numbered(names[own[0]]) or [""])[0]: own for own in found.values()}
    captioned = [s for s, own in stems.items() if labels.bins_from_labels(choices(sheet, own), sheet.options.decimal)]
    rated = [stem for stem, own in stems.items() if any(map(sheet.numeric, own))]
    known = rated if EVERY_ITEM in catalogue.items else filter(catalogue.find, stems) if catalogue.items else captioned
    taken = list(stems if named else known)
    sizes = set(map(len, catalogue.items.values())) or {len(stems[stem]) for stem in taken}
    for stem in rated if taken else ():
        if stem not in taken and (stem in captioned or len(stems[stem]) in sizes):
            cause = f"the question {shown(stem)} looks like sliders, but {catalogue.contents}"
            raise sheet.refusal(cause, [sheet.ignoring(stems[stem])])
    others = names.keys() - {at for own in stems.values() for at in own}
    slots = [slot for stem in taken for slot in slider_slots(sheet, catalogue, stem, stems[stem], others)]
    items = set(map(loose, [*taken, *catalogue.items]))
    beside = [at for at, name in names.items() if loose(name) in items and sheet.numeric(at)]
    if slots and beside and "value_column" not in sheet.named:
        both = {"slider_columns": sheet.options.slider_columns or ",".join(f"{stem}_*" for stem in taken)}
        fixes = [both | {"value_column": sheet.listing(beside)}, sheet.ignoring(beside)]
        raise sheet.refusal(f"beside the sliders, {sheet.quoted(beside)} may be numbers", fixes)
    return slots


def single_questions(sheet: Sheet, catalogue: Catalogue, task: str = "") -> list[Slot]:
    """Find the items that have one column each."""
    found = sheet.roles.pop("value", [])
    if "value_column" not in sheet.named:
        found = _known_questions(sheet, catalogue)
    elif len(found) == 1 and "participant" in sheet.roles and not sheet.once_each("participant"):
        raise lacks_item(sheet)
    names = titles(sheet)
    items = {at: names.get(at, sheet.reference(at)) for at in found}
    first: dict[str, int] = {}
    for at, item in items.items():
        if (twin := first.setdefault(loose(item), at)) != at:
            fixes = [sheet.ignoring([at]), sheet.ignoring([twin])]
            raise sheet.refusal(f"two columns are both the item {shown(item)}; rename one", fixes)
    return [Slot(at, task, item) for at, item in items.items()]


def _known_questions(sheet: Sheet, catalogue: Catalogue) -> list[int]:
    """Give the columns that the bins name, or else those that can hardly be anything but answers."""
    names, task, known = titles(sheet), sheet.options.task, set(map(loose, catalogue.items)) - {EVERY_ITEM}
    fit = [at for at in names if (_holds_ratings(sheet, at) if task == "slider" else sheet.numeric(at))]
    fit = [at for at in fit if not (sheet.captions and _ABOUT_SURVEY.search(names[at]))]
    evident = [at for at in fit if at in sheet.keys or task == "slider"]
    found = [at for at, name in names.items() if loose(name) in known] if known else evident
    if not found:
        if task in (None, "slider"):
            fit = [at for own in grids(sheet).values() for at in in_order(sheet, own) if sheet.numeric(at)]
        option = "slider_columns" if task in (None, "slider") else "value_column"
        raise lacks_item(sheet, [{option: sheet.listing(fit)}] if fit else [])
    spare = not sheet.one_of_several and known - {loose(names[at]) for at in found}
    if lacking := [at for at in fit if at not in found and (spare or at in evident or found[0] < at < found[-1])]:
        cause = f"{sheet.quoted(lacking)} may be answers, but {catalogue.contents}"
        raise sheet.refusal(cause, [sheet.ignoring(lacking)])
    return found


def _holds_ratings(sheet: Sheet, at: int) -> bool:
    texts = [text for text in sheet.table.columns[at].compact().texts[:50] if not is_missing(text)]
    return bool(texts) and all(map(_RATINGS.fullmatch, texts))
