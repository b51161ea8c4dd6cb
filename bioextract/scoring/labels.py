"""Noticing that a score is low because the two sides name their types differently."""

from collections.abc import Collection, Iterable, Set

from bioextract.document import Document
from bioextract.schemas import SCHEMAS, merged_type
from bioextract.scoring.counts import Tally

_MOST_LISTED = 6


def entity_labels(documents: Iterable[Document]) -> set[str]:
    return {e.type for document in documents for e in document.entities or () if e.given}


def listed(labels: Collection[str]) -> str:
    rest = len(labels) - _MOST_LISTED
    return ", ".join(sorted(labels)[:_MOST_LISTED]) + f" and {rest} more" * (rest > 0)


def disjoint_hint(layer: str, tally: Tally) -> str | None:
    total = tally.total
    if (
        total.gold
        and total.predicted
        and not any(c.gold and c.predicted for c in tally.types.values())
    ):
        return f"the two sides share no type of {layer}; --schema maps both to one set of labels"
    return None


def entity_hint(ours: Set[str], theirs: Set[str], schema: str | None) -> str | None:
    """The labels are the prediction's and the gold's, after `schema` has mapped them."""
    if not ours or not theirs:
        return None
    fitting = [] if schema else _fitting_schemas(ours, theirs)
    option = " or ".join(f"--schema {name}" for name in fitting)
    if fitting:
        remedy = f"{option} maps both to one set of labels"
    else:
        remedy = f"make the prediction in the gold's labels, with `run --schema {schema or 'NAME'}`"
    if ours.isdisjoint(theirs):
        sides = f"the prediction has {listed(ours)}; the gold has {listed(theirs)}"
        return f"the two sides share no type of entities ({sides}); {remedy}"
    unknown = ours - theirs
    meanings = {_meaning(label): label for label in sorted(theirs - ours)}
    for label in sorted(unknown):
        if synonym := meanings.get(_meaning(label)):
            return f"the prediction's {label} never matches the gold's {synonym}; {remedy}"
    if unknown and any(theirs == set(SCHEMAS[name].entities.values()) for name in fitting):
        return f"the gold has no {listed(unknown)}, so those mentions count as false; {remedy}"
    return None


def _meaning(label: str) -> str:
    return merged_type(label).casefold()


def _fitting_schemas(ours: Set[str], theirs: Set[str]) -> list[str]:
    """Those that keep all the gold's labels and map some of ours onto them.

    The best rename the fewest of the gold's, and then have the fewest labels of their own.
    """
    costs = {}
    for name, schema in SCHEMAS.items():
        kept = {schema.entity_label(label) for label in theirs}
        reached = {schema.entity_label(label) for label in ours}
        if schema.entities and None not in kept and kept & reached:
            costs[name] = len(theirs - kept), len(schema.entities)
    return sorted(name for name, cost in costs.items() if cost == min(costs.values()))
