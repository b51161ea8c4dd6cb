"""The labels that the training examples hold, which become the model's inventory."""

from collections import Counter, defaultdict

from bioextract.inventory import EVENT, EventLabels, Inventory, RelationLabels
from bioextract.training.examples import EventTarget, Example, RelationTarget

RARE = 0.002  # a kind of argument with a smaller share of its event type is taken for noise


def inventory_of(examples: list[Example]) -> Inventory:
    entities: dict[str, set[str]] = defaultdict(set)
    relations: dict[str, list[RelationTarget]] = defaultdict(list)
    events: dict[str, list[EventTarget]] = defaultdict(list)
    for example in examples:
        for schema, mentions in example.mentions.items():
            entities[schema].update(label for _, label in mentions)
        for schema, related in example.relations.items():
            relations[schema] += [related] if related.links or related.denied else []
        for schema, target in example.events.items():
            events[schema] += [target] if target.triggers else []
    trees = [example.tree for example in examples if example.tree]
    return Inventory(
        tags=sorted({tag for tree in trees for tag in tree.tags}),
        arcs=sorted({label for tree in trees for label in tree.labels}),
        entities={name: sorted(labels) for name, labels in sorted(entities.items()) if labels},
        relations={
            name: _relation_labels(ts)
            for name, ts in sorted(relations.items())
            if any(t.links for t in ts)
        },
        events={name: _event_labels(ts) for name, ts in sorted(events.items()) if ts},
    )


def _relation_labels(targets: list[RelationTarget]) -> RelationLabels:
    links = [link for target in targets for link in target.links.items()]
    pairs = sorted({(head.kind, tail.kind) for (head, tail), _ in links})
    types = sorted({label for _, labels in links for label in labels})
    return RelationLabels(types, [list(pair) for pair in pairs], any(t.denied for t in targets))


def _event_labels(targets: list[EventTarget]) -> EventLabels:
    totals = Counter(trigger.kind for target in targets for trigger in target.triggers)
    seen = Counter(
        (trigger.kind, role, EVENT if filler in target.triggers else filler.kind)
        for target in targets
        for (trigger, filler), role in target.roles.items()
        if role
    )
    fillers: dict[str, dict[str, list[str]]] = {kind: {} for kind in sorted(totals)}
    for (kind, role, filler), count in sorted(seen.items()):
        if count >= RARE * totals[kind]:
            fillers[kind].setdefault(role, []).append(filler)
    grouped = {trigger.kind for target in targets for trigger, _ in target.together}
    return EventLabels(fillers, sorted(grouped))
