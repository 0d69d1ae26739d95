"""Where a prior is wide because people disagree, and not because they are unsure."""

from crowdprior.fitting.checks.shapes import Checks, Interval
from crowdprior.report.findings.finding import Finding, first_few
from crowdprior.words import counted

MOST = 0.5


def disagreement(checks: Checks) -> list[Finding]:
    """Give the finding, unless no item's variance was split. It warns only where a whole interval is above half."""
    splits = {name: item.get("variance") for name, item in checks["items"].items()}
    shares = {name: split["share"] for name, split in splits.items() if split}
    if not shares:
        return []
    names = sorted(shares, key=lambda name: -shares[name]["estimate"])
    clearly_most = [name for name in names if shares[name]["lower"] > MOST]
    perhaps_most = [name for name in names if shares[name]["lower"] <= MOST < shares[name]["estimate"]]
    items = counted(len(shares), "item")
    if len(shares) < len(splits):
        items += " whose variance could be split"
    if clearly_most:
        named = clearly_most
        summary = (
            f"In {len(named):,} of {items}, most of the variance is disagreement between people, and not their own "
            "uncertainty. There the prior is wider than a typical person's belief, and may be one that nobody holds."
        )
        if perhaps_most:
            summary += f" That may also be so in {len(perhaps_most):,} more."
    elif perhaps_most:
        named = perhaps_most
        summary = f"In {len(named):,} of {items}, disagreement between people may be most of the variance."
    else:
        named = names[:1]
        summary = f"Among {items}, none has more disagreement between people than own uncertainty. The nearest:"
    details = [_in_words(name, shares[name]) for name in named]
    return [Finding("Disagreement", not clearly_most, summary, first_few(details))]


def _in_words(item: str, share: Interval) -> str:
    interval = f"95% interval {share['lower']:.0%} to {share['upper']:.0%}"
    return f"{item}: disagreement is {share['estimate']:.0%} of the variance ({interval})."
