"""Who took part in a fit, with their flags."""

from collections.abc import Iterable, Mapping

from crowdprior.flags.screening import screen
from crowdprior.priors.direct import Roster
from crowdprior.study.study import Item, Study


def roster_of(whole: Study, fitted: Iterable[Item], response_times: Mapping[str, float] | None) -> Roster:
    """List the participants of the fitted items. Their flags are from the whole study, as in the checks."""
    flags: dict[str, list[str]] = {}
    for flag in screen(whole, response_times).flags:
        flags.setdefault(flag["participant"], []).append(flag["kind"])
    return Roster(whole.participants, {item.name: item.participants for item in fitted}, flags)
