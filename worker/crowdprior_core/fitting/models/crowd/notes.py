"""What a reader must know before trusting a crowd fit."""

from collections.abc import Sequence

import numpy as np

from crowdprior_core.fitting.models.crowd.panels import Panel

FEWEST_TRUSTED = 5
NAMES_SHOWN = 5


def notes(panels: Sequence[Panel]) -> list[str]:
    cases = {
        "No sliders for {}: what is served is the distribution of people's best guesses, which is sharper than their "
        "beliefs.": [panel for panel in panels if panel.best_guesses],
        "Only comparisons for {}: they say little, so the intervals are wide and the prior is flatter than the truth. "
        "Even so they can miss, if people favour bins that lie far apart. Ask for sliders or numbers too.": [
            panel for panel in panels if not panel.size
        ],
        f"Fewer than {FEWEST_TRUSTED} participants gave sliders (or, failing those, numbers) for {{}}: the data say "
        "little about how people differ, so the intervals are wide and rest largely on the model's assumptions.": [
            panel for panel in panels if 0 < panel.size < FEWEST_TRUSTED
        ],
        "Everyone gave the same answer for {}: the intervals only allow for people who were not asked. Check that the "
        "answers are not the form's defaults.": [panel for panel in panels if _unanimous(panel)],
    }
    return [text.format(_named(affected)) for text, affected in cases.items() if affected]


def _unanimous(panel: Panel) -> bool:
    return panel.size > 1 and not panel.best_guesses and np.allclose(panel.shares, panel.shares[0])


def _named(panels: list[Panel]) -> str:
    names = ", ".join(f"'{panel.item.name}'" for panel in panels[:NAMES_SHOWN])
    return names + (f" and {len(panels) - NAMES_SHOWN:,} more items" if len(panels) > NAMES_SHOWN else "")
