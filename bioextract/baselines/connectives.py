"""The connective-only sense classifier (Prasad et al. 2011), as a look-up.

This is not the paper's learner, SLIPPER. On one nominal feature, its boosted rules can do no more
than give each string a sense, so this gives each string its most frequent sense directly.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bioextract.document import Span


def connective_string(text: str, parts: Iterable[Span]) -> str:
    """In lower case, with single spaces, and with the parts joined: "not only but also"."""
    return " ".join(
        word for start, end in sorted(parts) for word in text[start:end].lower().split()
    )


@dataclass(frozen=True)
class SenseLookup:
    senses: Mapping[str, str]  # by connective string
    default: str  # the most frequent sense of all, for a string that was never seen

    def __call__(self, connective: str) -> str:
        return self.senses.get(connective, self.default)


def learn_lookup(examples: Iterable[tuple[str, str]]) -> SenseLookup:
    """From connective strings with their senses, at whichever level is to be predicted.

    A tie goes to the sense that is more frequent overall, and then to the first by name.
    """
    by_string: defaultdict[str, Counter[str]] = defaultdict(Counter)
    overall: Counter[str] = Counter()
    for connective, sense in examples:
        by_string[connective][sense] += 1
        overall[sense] += 1
    if not overall:
        raise ValueError("a look-up needs at least one connective to learn from")

    def commonest(counts: Counter[str]) -> str:
        return min(counts, key=lambda sense: (-counts[sense], -overall[sense], sense))

    senses = {connective: commonest(counts) for connective, counts in by_string.items()}
    return SenseLookup(senses, commonest(overall))
