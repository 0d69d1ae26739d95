"""What a fit's priors show of single participants, to be said before they are shared."""

from collections.abc import Collection

from crowdprior.errors import quoted
from crowdprior.shapes import ServedPrior

ITEMS_NAMED = 3
# An average of so few is close to what each of them said.
FEW_PARTICIPANTS = 2


def disclosures(priors: Collection[ServedPrior]) -> list[str]:
    """Give a sentence for each way in which these priors show more than an average over bins does."""
    of_values = [prior["item"] for prior in priors if prior.get("rests_on") == "values"]
    of_few = [prior["item"] for prior in priors if _direct_participants(prior) <= FEW_PARTICIPANTS]
    sentences = []
    if of_values:
        sentences.append(
            f"These priors show the distinct values that participants gave for {_named(of_values)}, and how often "
            "each was given. They do not say who gave which, but a rare value can point to a person."
        )
    if of_few:
        sentences.append(f"For {_named(of_few)}, the prior is close to what its one or two participants said.")
    return sentences


def _direct_participants(prior: ServedPrior) -> int:
    average = prior.get("plain_average")
    return average["participants"] if average else prior["participants"]


def _named(items: list[str]) -> str:
    more = len(items) - ITEMS_NAMED
    return quoted(items[:ITEMS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
