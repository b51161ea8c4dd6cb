"""All that a run could write, for annotation.conf: a curator also adds what the model missed."""

from collections.abc import Iterator

from bioextract.card import Card
from bioextract.formats.brat_config import Declaration, discourse_declarations
from bioextract.inventory import EVENT, SPAN, is_span
from bioextract.plan import Plan
from bioextract.schemas import merged_type

_ROLES = ("Arg1", "Arg2")


def offered_types(card: Card, plan: Plan) -> Iterator[Declaration]:
    written = {merged_type(w): w for labels in plan.entities.values() for w in labels.values()}
    yield from (Declaration("entities", label) for label in plan.entity_scales if plan.entities)
    if relations := card.inventory.relations.get(plan.relations or ""):
        pairs = [pair for pair in relations.pairs if written.keys() >= set(pair)]
        for name in relations.types:
            for role, kind in (end for pair in pairs for end in zip(_ROLES, pair, strict=True)):
                yield Declaration("relations", name, role, written[kind], _ROLES)
    if events := card.inventory.events.get(plan.events or ""):
        spans = {kind: kind.removeprefix(SPAN) for kind in filter(is_span, events.anchor_kinds)}
        yield from (Declaration("spans", label) for label in spans.values())
        labels = {kind: [name] for kind, name in (written | spans).items()} | {EVENT: events.types}
        for name, signature in events.signatures.items():
            yield Declaration("events", name)
            for role, slot in signature.items():
                for label in (label for kind in slot.fillers for label in labels.get(kind, ())):
                    yield Declaration("events", name, role, label)
    if plan.discourse and (discourse := card.inventory.discourse):
        yield from discourse_declarations(discourse.senses)
