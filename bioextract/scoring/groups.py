"""The subtotals of the GE scorer's tables."""

from collections.abc import Mapping

from bioextract.scoring.canonical import LOCATIONS, SITES
from bioextract.scoring.counts import Counts
from bioextract.scoring.events import Matching

_SIMPLE = (
    "Gene_expression",
    "Transcription",
    "Protein_catabolism",
    "Phosphorylation",
    "Localization",
)
_BY_TYPE = {
    "SVT": _SIMPLE,
    "EVT": (*_SIMPLE, "Binding"),
    "REG": ("Regulation", "Positive_regulation", "Negative_regulation"),
}
_BY_ROLE = dict.fromkeys(SITES, "Site") | dict.fromkeys(LOCATIONS, "Loc")


def group_totals(types: Mapping[str, Counts], matching: Matching) -> dict[str, Counts]:
    """Decomposed, they are by role. Whole events have them only if the gold's types are GE's."""
    if matching.decomposed:
        totals: dict[str, Counts] = {}
        for label in sorted(types):
            role = label.partition("-")[0]
            group = _BY_ROLE.get(role, role)
            totals[group] = totals.get(group, Counts()) + types[label]
        return totals
    in_gold = {label for label, counts in types.items() if counts.gold}
    if not in_gold or not in_gold <= {*_BY_TYPE["EVT"], *_BY_TYPE["REG"]}:
        return {}
    return {
        group: sum((types.get(label, Counts()) for label in labels), Counts())
        for group, labels in _BY_TYPE.items()
    }
