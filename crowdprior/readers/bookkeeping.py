"""What a column's name says it holds, where that is neither an answer nor a part of the design."""

import re

from crowdprior.readers.names import spaced

_TIMES_AND_COUNTERS = re.compile(
    r"^(x|n|i|no|nr|num|number|row|unnamed \d+)$|time(stamp)?\d*$|date$|"
    r"\b(rt|time|timestamp|date|duration|latency|elapsed|onset|offset|started|stopped|seconds|ms|timeout|timed|"
    r"index|idx|counter|orders?|position|serial|seed|trials?|round|rep|repeat|repetition|attempt|slide|page|click|"
    r"this (n|rep n|trial n|index|row)|ran|frame rate|node|progress|finished|lastpage|maxpage|missing|missrel)\b"
)
# With one of these at its end, trial_type or round_condition is no counter.
_KINDS = re.compile(r"\b(type|kind|name|label|condition|cond|item|response|answer|guess|estimate|rating|pressure)$")
_OF_ANSWER = re.compile(
    r"\b(correct|corr|acc|accuracy|error|score|points|bonus|payoff|feedback|conf|confidence|certainty|sure|"
    r"resp|responses?|answer|rating|guess|estimate|choice|chosen|selected|keys?|button|pressed|moved|bin|outlier)\b"
)
_OF_PERSON = re.compile(r"\b(id|ppt|session|age|old|born|birth|gender|sex|education|consent|zip|postcode|version)\b")


def is_time_or_counter(name: str) -> bool:
    words = spaced(name)
    # A question in full may well have the word time in it.
    is_a_question = "?" in name or len(words.split()) > 6
    return bool(_TIMES_AND_COUNTERS.search(words)) and not _KINDS.search(words) and not is_a_question


def follows_the_answer(name: str) -> bool:
    """Tell whether a column is named like the answer in another form, or like something worked out from it."""
    words = spaced(name)
    return bool(_OF_ANSWER.search(words)) and not re.search(r"\b(type|kind|condition|cond|format|scale)$", words)


def is_about_the_person(name: str) -> bool:
    words = spaced(name)
    return bool(_OF_PERSON.search(words)) and (len(words.split()) < 4 or bool(re.search(r"\byour?\b", words)))
