"""WebPPL to put in front of a model."""

import json
from collections.abc import Sequence
from typing import Any

from crowdprior.priors.prior import Prior
from crowdprior.shapes import ServedPrior

# A list, not an object, so that no item's name can mean something to JavaScript. And in a string, because a literal
# with a thousand bins overflows the stack of WebPPL's compiler.
PROGRAM = """\
// Priors from crowdprior's fit %s. crowdPrior(item) is a Categorical over {bin, label, lower, upper}.
var crowdPriors = JSON.parse(%s);
var crowdPrior = cache(function(item) {
  var found = _.find(crowdPriors, {item: item});
  return found ? Categorical({ps: found.ps, vs: found.vs}) : error('There is no prior for ' + item);
});
"""


def program(priors: Sequence[Prior], count: int) -> bytes:
    # ASCII only: JSON allows line separators in a string, and WebPPL's JavaScript does not.
    literal = json.dumps(json.dumps([_entry(prior.served) for prior in priors]))
    return (PROGRAM % (priors[0].served["fit"], literal)).encode()


def _entry(prior: ServedPrior) -> dict[str, Any]:
    bins = [{"bin": number} | bin for number, bin in enumerate(prior["bins"], 1)]
    return {"item": prior["item"], "describes": prior["describes"], "ps": prior["probabilities"], "vs": bins}
