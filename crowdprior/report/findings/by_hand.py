"""What was set beside the plain average, and how far apart the two are."""

from crowdprior.fitting.checks.shapes import ByHand, Checks, Pair
from crowdprior.report.findings.finding import Finding, first_few
from crowdprior.words import counted


def beside_the_average(checks: Checks) -> list[Finding]:
    """Give the finding, unless no item has a plain average."""
    by_item = {name: item.get("by_hand") for name, item in checks["items"].items()}
    compared = {name: each for name, each in by_item.items() if each}
    if not compared:
        return []
    means = {name: each["mean"] for name, each in compared.items() if each["mean"]}
    apart = [_mean_gap(name, mean) for name, mean in means.items() if mean["apart"]]
    apart += [_share_gap(name, each) for name, each in compared.items() if each["share"]["apart"]]
    item_count = len(checks["items"])
    summary = (
        f"Shares were compared for {len(compared):,} of {counted(item_count, 'item')}, and expected values for "
        f"{len(means) or 'none'}."
    )
    if len(means) < len(compared):
        summary += " An expected value needs a number line, and a reach for any open bin."
    if len(compared) < item_count:
        summary += " A plain average needs direct answers from two participants."
    if apart:
        summary += " Here, what is served parts from what people said:"
        return [Finding("Beside the plain average", False, summary, first_few(apart))]
    return [Finding("Beside the plain average", True, summary, _widest_gaps(compared, means))]


def _widest_gaps(compared: dict[str, ByHand], means: dict[str, Pair]) -> list[str]:
    def gap(pair: Pair) -> float:
        return abs(pair["served"] - pair["plain"])

    def gap_for_its_interval(pair: Pair) -> float:
        return gap(pair) / (pair["upper"] - pair["lower"] or 1)

    name = max(compared, key=lambda name: gap(compared[name]["share"]))
    # Checks of earlier releases did not keep each item's widest gap.
    which = "The widest gap" if "label" in compared[name] else "One gap"
    lines = [f"{which} in a share is for {_share_gap(name, compared[name])}"]
    if means:
        name = max(means, key=lambda name: gap_for_its_interval(means[name]))
        lines.append(
            f"Each expected value lies in the answers' 95% interval. Furthest out is {_mean_gap(name, means[name])}"
        )
    return lines


def _mean_gap(item: str, mean: Pair) -> str:
    plain = f"{mean['plain']:.4g} ({mean['lower']:.4g} to {mean['upper']:.4g})"
    return f"{item}: the expected value is {mean['served']:.4g}, where the answers give {plain}."


def _share_gap(item: str, by_hand: ByHand) -> str:
    bin = f"“{by_hand['label']}” (bin {by_hand['bin']})" if "label" in by_hand else f"bin {by_hand['bin']}"
    share = by_hand["share"]
    return f"{item}: {bin} gets {share['served']:.1%}, where the answers give {share['plain']:.1%}."
