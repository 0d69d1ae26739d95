"""Bins that are given by the options bin_points, bin_edges and bin_labels, in place of a file."""

from itertools import islice

from crowdprior import limits
from crowdprior.bins import is_range, numbers_in_range
from crowdprior.readers.bins import check_counts
from crowdprior.readers.columns import BINS
from crowdprior.readers.findings import Findings, refusal, shown
from crowdprior.readers.formats.records import tabulate
from crowdprior.readers.options import ReadOptions, split
from crowdprior.readers.roles import assign_roles
from crowdprior.readers.sheet import Sheet, open_sheet
from crowdprior.readers.table import Table


def bins_in_options(options: ReadOptions, file: Table | None) -> Table | None:
    """Give the bins file, or the table that the options stand for."""
    texts = {"bin_points": options.bin_points, "bin_edges": options.bin_edges, "bin_labels": options.bin_labels}
    given = {option: _expanded(option, text) for option, text in texts.items() if text}
    if not given:
        return file
    name = " and ".join(given)
    if file is not None or ("bin_points" in given and "bin_edges" in given):
        raise refusal("give the bins in one way: as a file, as points or as edges", name)
    points = given.get("bin_points")
    edges = given.get("bin_edges")
    columns = {}
    if "bin_labels" in given:
        columns["label"] = given["bin_labels"]
    if points:
        columns |= {"lower": points, "upper": points}
    if edges:
        columns |= {"lower": edges[:-1], "upper": edges[1:]}
    return tabulate(name, columns)


def open_bins(table: Table, options: ReadOptions, findings: Findings) -> Sheet:
    """Start reading a table of bins, for which only two of the options hold."""
    sheet = open_sheet(table, ReadOptions(decimal=options.decimal, scale=options.scale), findings)
    return assign_roles(sheet, BINS, nameable=False)


def _expanded(option: str, text: str) -> list[str]:
    """Split a list, in which a range such as 0:100:5 stands for its numbers."""
    values: list[str] = []
    for part in split(text):
        # Among other labels, 10:30 is a time of day.
        one_of_several_labels = option == "bin_labels" and part != text
        if one_of_several_labels or not is_range(part):
            values.append(part)
            continue
        try:
            # One more than the edges of the most bins.
            values += islice(numbers_in_range(part), limits.BINS_PER_ITEM + 2)
        except ValueError as error:
            raise refusal(f"{shown(part)} {error}", option) from None
        check_counts(bins=len(values) - 1)
    return values
