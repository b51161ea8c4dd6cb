"""A segment's frames as a document's events: thresholds, ids, offsets and numbered roles."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bioextract.card import Calibration
from bioextract.document import Argument, Entity, Event, Span, Trigger
from bioextract.entities.mentions import Node
from bioextract.events.graph import EventGraph, Frame, any_flags, node_of
from bioextract.inventory import SPAN, EventLabels, is_span
from bioextract.text.segments import Segment


def distinct(frames: Iterable[Frame], graph: EventGraph) -> list[Frame]:
    """No event twice, though two head tokens may grow into one trigger or one site.

    The one that stays has the higher probability, and the flags of both.
    """
    ranked = sorted(graph.anchors, key=lambda node: graph.anchors[node].probability)
    best = {(node.kind, graph.anchors[node].tokens): node for node in ranked}
    same: dict[Node | Frame, Node | Frame] = {
        node: best[node.kind, anchor.tokens] for node, anchor in graph.anchors.items()
    }
    kept: dict[tuple[object, ...], Frame] = {}
    for frame in frames:
        args = tuple(dict.fromkeys((role, same.get(value, value)) for role, value in frame.args))
        key = same[frame.trigger], frozenset(args)
        same[frame] = twin = kept.setdefault(key, replace(frame, args=args))
        twin.probability = max(twin.probability, frame.probability)
        twin.flags = any_flags((twin.flags, frame.flags))
    return list(kept.values())


def scored(frames: Iterable[Frame], scale: Calibration) -> dict[Frame, float]:
    """The frames that reach the threshold, with their scores."""
    scores = ((frame, scale.score(frame.probability)) for frame in frames)
    return {frame: score for frame, score in scores if score >= scale.threshold}


def span_entities(
    frames: Iterable[Frame],
    graph: EventGraph,
    part: Segment,
    mentions: Mapping[Span, Node],
    ids: dict[Node, str],
    fresh: Iterator[str],
    threshold: float,
) -> list[Entity]:
    """The sites and locations, unless one of `mentions` stands for them. They join `ids`."""
    fillers = {edge.filler for frame in frames for edge in frame.edges}
    entities = []
    for node in sorted(node for node in fillers if is_span(node.kind)):
        tokens, probability = graph.anchors[node]
        if tokens in mentions:
            if mentions[tokens] in ids:
                ids[node] = ids[mentions[tokens]]
        elif (score := round(probability, 4)) >= threshold:
            ids[node], label = next(fresh), node.kind.removeprefix(SPAN)
            entities.append(Entity(ids[node], label, *part.offsets(*tokens), score, given=False))
    return entities


def written_events(
    scores: Mapping[Frame, float],  # each after its arguments
    graph: EventGraph,
    part: Segment,
    mentions: Mapping[Node, str],
    fresh: Iterator[str],
) -> Iterator[Event]:
    """Those whose arguments are written too."""
    ids: dict[Node | Frame, str] = dict(mentions.items())
    for frame, score in scores.items():
        if all(value in ids for _, value in frame.args):
            ids[frame] = next(fresh)
            trigger = Trigger(*part.offsets(*graph.anchors[frame.trigger].tokens))
            refs = (ids[value] for _, value in frame.args)
            args = tuple(map(Argument, numbered_roles(frame, graph.labels), refs))
            yield Event(ids[frame], frame.trigger.kind, trigger, args, *frame.flags, score)


def numbered_roles(frame: Frame, labels: EventLabels) -> list[str]:
    """Theme, Theme2, and so on. Where a site takes its Theme's number, it is the nearest one's."""
    signature = labels.signatures[frame.trigger.kind]
    leads = [node_of(value).first for role, value in frame.args if role == labels.roles[0]]
    names: list[str] = []
    for role, value in frame.args:
        numbers = list(range(len(frame.args)))
        if signature[role].numbered_as_lead:
            at = node_of(value).first
            numbers[: len(leads)] = sorted(range(len(leads)), key=lambda n: abs(leads[n] - at))
        free = (f"{role}{number + 1}" if number else role for number in numbers)
        names.append(next(name for name in free if name not in names))
    return names
