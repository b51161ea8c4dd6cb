"""The three levels of a sense, such as Cause.Result (Prasad et al. 2011, Tables 1 and 2)."""

from collections import defaultdict
from collections.abc import Callable, Mapping

CLASSES = ("Comparison", "Contingency", "Expansion", "Temporal")
_CLASS_OF_TYPE = {
    "Concession": "Comparison",
    "Contrast": "Comparison",
    "Cause": "Contingency",
    "Condition": "Contingency",
    "Purpose": "Contingency",
    **{name: name for name in CLASSES},
}


def sense_type(sense: str) -> str:
    return sense.partition(".")[0]


def sense_class(sense: str) -> str:
    return _CLASS_OF_TYPE.get(sense_type(sense), "Expansion")


# From coarse to fine. A type without subtypes, such as Contrast, is its own subtype.
LEVELS: dict[str, Callable[[str], str]] = {"class": sense_class, "type": sense_type, "subtype": str}


def likeliest(probabilities: Mapping[str, float]) -> tuple[str, float]:
    """The likeliest subtype of the likeliest type, and the probability of that type."""
    types: dict[str, float] = defaultdict(float)
    for sense, probability in probabilities.items():
        types[sense_type(sense)] += probability
    best = max(types, key=types.__getitem__)
    subtypes = (sense for sense in probabilities if sense_type(sense) == best)
    return max(subtypes, key=probabilities.__getitem__), types[best]
