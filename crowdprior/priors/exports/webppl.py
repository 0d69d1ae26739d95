"""WebPPL to put in front of a model."""

import json
from collections.abc import Sequence
from typing import Any

import orjson

from crowdprior.priors.item import BinnedItem
from crowdprior.priors.tables import bin_columns

# Lists, not objects, so that no item's name can mean something to JavaScript. And in a string, because a literal with a
# thousand bins overflows the stack of WebPPL's compiler. Each export adds itself to those before it in the program.
PROGRAM = """\
// Priors from crowdprior's fit %(fit)s. crowdPrior(item) is a Categorical over {bin, label, lower, upper}.
// crowdDraw(item, d) is one draw of it, for d from 0 to crowdDraws - 1. The same d of two items belongs together.
// Where several exports have an item, add the fit's id or the export's place: crowdPrior(item, 2).
globalStore.crowdExports = (globalStore.crowdExports || []).concat([{fit: '%(fit)s', priors: JSON.parse(%(priors)s)}]);
var crowdExports = globalStore.crowdExports;
var crowdDraws = _.min(_.compact(_.map(crowdExports, 'priors[0].draws.length'))) || 0;
var crowdItem = function(item, from) {
  var found = _.compact(mapIndexed(function(index, each) {
    var isMeant = from === undefined || from === each.fit || from === index + 1;
    return isMeant && _.find(each.priors, {item: item});
  }, crowdExports));
  if (found.length > 1) {
    error('Several exports have ' + item + '. Say which, as in crowdPrior(item, 2) or crowdDraw(item, d, 2)');
  }
  return found[0] || error('There is no prior for ' + item + (from === undefined ? '' : ' in export ' + from));
};
var crowdPrior = cache(function(item, from) {
  var prior = crowdItem(item, from);
  return Categorical({ps: prior.ps, vs: prior.vs});
});
var crowdDraw = cache(function(item, d, from) {
  var prior = crowdItem(item, from);
  return Categorical({ps: prior.draws[d] || error('There is no draw ' + d + ' of ' + item), vs: prior.vs});
});
"""


def program(priors: Sequence[BinnedItem], count: int) -> bytes:
    """Write the priors and `count` draws as a WebPPL program."""
    entries = orjson.dumps([_entry(prior, count) for prior in priors], option=orjson.OPT_SERIALIZE_NUMPY)
    # ASCII only: JSON allows line separators in a string, and WebPPL's JavaScript does not.
    return (PROGRAM % {"fit": priors[0].served["fit"], "priors": json.dumps(entries.decode())}).encode()


def _entry(prior: BinnedItem, count: int) -> dict[str, Any]:
    return {
        "item": prior.item.name,
        "describes": prior.served["describes"],
        "ps": prior.served["probabilities"],
        "vs": bin_columns(prior.bins),
        # In the precision that they are stored in, which takes half the digits.
        "draws": prior.draws(count).astype("f4", order="C"),
    }
