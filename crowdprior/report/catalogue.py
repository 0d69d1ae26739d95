"""The figures that a fit has: what each shows, and which items are on each of its pages."""

from dataclasses import dataclass

from crowdprior.priors.priors import Priors
from crowdprior.study.tasks import TASKS

# A page fits a page of a journal.
ROWS_PER_PAGE = 6


@dataclass(frozen=True)
class FigureSpec:
    # The method of figures.ItemPanels that draws it.
    kind: str
    title: str
    caption: str
    # What its values are.
    measure: str
    # An item has a panel if it has any of these.
    tasks: tuple[str, ...] = tuple(TASKS)

    def items(self, priors: Priors) -> list[str]:
        return [item for item, prior in priors.served.items() if set(prior["tasks"]) & set(self.tasks)]

    def pages(self, priors: Priors) -> list[list[str]]:
        items, size = self.items(priors), ROWS_PER_PAGE * self.columns(priors)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def columns(self, priors: Priors) -> int:
        bins = [len(priors.served[item]["bins"]) for item in self.items(priors)]
        return 1 if len(bins) <= 1 else 2 if len(bins) in (2, 4) or max(bins) > 30 else 3


_Q = "Each item's prior, Q, with its 95% highest-density interval (HDI), and the plain average of the answers."
_ANSWERS = "The plain average of the answers to each task, with bootstrap 95% intervals."
_PAIRS = "The share who chose the higher bin of each pair over the lower, with bootstrap 95% intervals."
_RINGS = "Rings mark what lies outside the 95% HDI; up to one in twenty does so by chance."
_BELIEFS = (
    "Each row is one participant's belief, darker where it is likelier, beside the crowd's Q. Rows are sorted by their "
    "expected bin, or among categories by the likeliest, so camps show as separate blocks. A large study is shown by "
    "an even spread of its participants."
)
FIGURES = {
    "priors": FigureSpec("priors", "The priors", _Q, "Probability"),
    "answers": FigureSpec("answers", "Answers by bin", _ANSWERS, "Share", tuple(t for t in TASKS if t != "comparison")),
    "choices": FigureSpec("answers", "Paired comparisons", _PAIRS, "Share choosing the higher bin", ("comparison",)),
    **{
        f"predicted-{kind.words.plural}": FigureSpec(
            "predicted",
            f"{kind.words.plural.capitalize()}, predicted and observed",
            f"The posterior predictive {kind.words.share}, with the observed one. {_RINGS}",
            kind.words.share.capitalize(),
            (task,),
        )
        for task, kind in TASKS.items()
    },
    "beliefs": FigureSpec("beliefs", "Each participant's belief", _BELIEFS, "% of participants"),
}
