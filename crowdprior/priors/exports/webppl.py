"""WebPPL to put in front of a model."""

import json
from collections.abc import Sequence
from typing import Any

import orjson

from crowdprior.priors.item import BinnedItem
from crowdprior.priors.tables import bin_columns

# A list, not an object, so that no item's name can mean something to JavaScript. And in a string, because a literal
# with a thousand bins overflows the stack of WebPPL's compiler.
PROGRAM = """\
// Priors from crowdprior's fit %s. crowdPrior(item) is a Categorical over {bin, label, lower, upper}.
// crowdDraw(item, d) is one draw of it, for d from 0 to crowdDraws - 1. The same d of two items belongs together.
var crowdPriors = JSON.parse(%s);
var crowdDraws = crowdPriors[0].draws.length;
var crowdItem = function(item) {
  return _.find(crowdPriors, {item: item}) || error('There is no prior for ' + item);
};
var crowdPrior = cache(function(item) {
  return Categorical({ps: crowdItem(item).ps, vs: crowdItem(item).vs});
});
var crowdDraw = cache(function(item, d) {
  return Categorical({ps: crowdItem(item).draws[d] || error('There is no draw ' + d), vs: crowdItem(item).vs});
});
"""


def program(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write the priors and `count` draws as a WebPPL program."""
    entries = orjson.dumps([_entry(prior, count) for prior in priors], option=orjson.OPT_SERIALIZE_NUMPY)
    # ASCII only: JSON allows line separators in a string, and WebPPL's JavaScript does not.
    return (PROGRAM % (priors[0].served["fit"], json.dumps(entries.decode()))).encode()


def _entry(prior: BinnedItem, count: int) -> dict[str, Any]:
    return {
        "item": prior.item.name,
        "describes": prior.served["describes"],
        "ps": prior.served["probabilities"],
        "vs": bin_columns(prior.bins),
        # In the precision that they are stored in, which takes half the digits.
        "draws": prior.draws(count).astype("f4", order="C"),
    }
