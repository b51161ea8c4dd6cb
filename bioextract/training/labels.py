"""The labels that the training examples hold, which become the model's inventory."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from bioextract.events.gold import ELSEWHERE, GoldEvents
from bioextract.events.graph import Frame
from bioextract.inventory import EVENT, EventLabels, Inventory, RelationLabels, Role
from bioextract.training.examples import Example, RelationTarget

RARE = 0.002  # a kind of argument with a smaller share of its event type is taken for noise
ALWAYS = 0.99  # a role that this share of a type's events have is required
FEWEST = 5  # events, to conclude that one role never comes without another


def inventory_of(examples: list[Example]) -> Inventory:
    entities: dict[str, set[str]] = defaultdict(set)
    relations: dict[str, list[RelationTarget]] = defaultdict(list)
    events: dict[str, list[GoldEvents]] = defaultdict(list)
    for example in examples:
        for schema, mentions in example.mentions.items():
            entities[schema].update(label for _, label in mentions)
        for schema, related in example.relations.items():
            relations[schema] += [related] if related.links or related.denied else []
        for schema, gold in example.events.items():
            events[schema] += [gold] if gold.events else []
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
        events={name: event_labels(ts) for name, ts in sorted(events.items()) if ts},
    )


def _relation_labels(targets: list[RelationTarget]) -> RelationLabels:
    links = [link for target in targets for link in target.links.items()]
    pairs = sorted({(head.kind, tail.kind) for (head, tail), _ in links})
    types = sorted({label for _, labels in links for label in labels})
    return RelationLabels(types, [list(pair) for pair in pairs], any(t.denied for t in targets))


def event_labels(golds: Iterable[GoldEvents]) -> EventLabels:
    """The types, their roles and what may fill them. The commonest role leads the search."""
    by_type: dict[str, list[Frame]] = defaultdict(list)
    gaps: set[tuple[str, str]] = set()
    for gold in golds:
        gaps |= gold.gaps
        for frame in gold.events:
            by_type[frame.trigger.kind].append(frame)
    uses = Counter(role for frames in by_type.values() for f in frames for role, _ in f.args)
    roles = sorted(uses, key=lambda role: (-uses[role], role))
    needs = _needs([frame for frames in by_type.values() for frame in frames], roles)
    signatures = {
        kind: _signature(by_type[kind], needs, {role for k, role in gaps if k == kind})
        for kind in sorted(by_type)
    }
    return EventLabels([r for r in roles if any(r in s for s in signatures.values())], signatures)


def _needs(frames: list[Frame], roles: list[str]) -> dict[str, list[str]]:
    """Each role in order, with the earlier ones that it never comes without."""
    shapes = [{role for role, _ in frame.args} for frame in frames]
    needs = {}
    for index, name in enumerate(roles):
        having = [shape for shape in shapes if name in shape]
        always = set.intersection(*having) if len(having) >= FEWEST else set()
        needs[name] = [other for other in roles[:index] if other in always]
    return needs


def _signature(frames: list[Frame], needs: dict[str, list[str]], gaps: set[str]) -> dict[str, Role]:
    fewest = RARE * len(frames)
    shapes = [Counter(role for role, _ in frame.args) for frame in frames]
    fillers = Counter(
        (role, EVENT if isinstance(value, Frame) else value.kind)
        for frame in frames
        for role, value in frame.args
        if value != ELSEWHERE
    )
    signature: dict[str, Role] = {}
    lead = next(iter(needs), "")
    for name in needs:
        kinds = sorted(k for (role, k), n in fillers.items() if role == name and n >= fewest)
        having = [shape for shape in shapes if name in shape]
        if not kinds:
            continue
        repeats = [shape[name] for shape in having if shape[name] > 1]
        signature[name] = Role(
            kinds,
            required=len(having) >= ALWAYS * len(frames),
            most=max(repeats) if len(repeats) >= fewest else 1,
            needs=[r for r in needs[name] if r in signature and not signature[r].required],
            # A gap alone may be a slip: a role that follows the lead never outnumbers it.
            numbered_as_lead=name in gaps - {lead} and all(s[name] <= s[lead] for s in having),
        )
    return signature
