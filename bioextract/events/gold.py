"""A document's gold events, segment by segment, in the terms of the search space."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from bioextract.document import Document, Event, Span, inner_first
from bioextract.entities.mentions import Node
from bioextract.events.graph import Edge, Flags, Frame
from bioextract.inventory import SPAN
from bioextract.text.segments import Segment, Segmentation

ELSEWHERE = Node(-1, -1, "")  # an argument in another segment, which no search can reach
_NOT_HEADS = frozenset("a an the of in on to by for with from at as upon into be is are".split())

Placed = dict[str, tuple[int, Node]]  # an id -> its segment and its node there


@dataclass
class GoldEvents:
    mentions: list[Node] = field(default_factory=list)
    anchors: dict[Node, Span] = field(default_factory=dict)  # its head token -> all its tokens
    events: list[Frame] = field(default_factory=list)  # each after its arguments
    aliases: dict[Node, Node] = field(default_factory=dict)  # Equiv: a mention -> its first name
    # The event types and roles seen with a gap in their numbers, such as a Site2 without a Site.
    gaps: set[tuple[str, str]] = field(default_factory=set)

    @cached_property
    def edges(self) -> frozenset[Edge]:
        return frozenset(e for frame in self.events for e in frame.edges if e.filler != ELSEWHERE)

    @cached_property
    def roles(self) -> dict[tuple[Node, Node], str | None]:
        """Each pair's role; None where the filler is another name for one, so either is right."""
        roles: dict[tuple[Node, Node], str | None] = {
            (edge.trigger, alias): None
            for edge in self.edges
            for alias, name in self.aliases.items()
            if name == self.aliases.get(edge.filler)
        }
        return roles | {(trigger, filler): role for trigger, filler, role in sorted(self.edges)}

    @cached_property
    def together(self) -> frozenset[frozenset[Edge]]:
        pairs = (both for frame in self.events for both in combinations(frame.edges, 2))
        return frozenset(map(frozenset, pairs))

    @cached_property
    def flags(self) -> dict[tuple[Node, Node], Flags]:
        """What all the events of a pair share: "A but not B binds C" denies the pair with B alone.

        A trigger with itself stands for all of its events.
        """
        flags: dict[tuple[Node, Node], Flags] = {}
        for frame in self.events:
            for pair in [(frame.trigger, frame.trigger), *frame.scope]:
                both = zip(frame.flags, flags.get(pair, frame.flags), strict=True)
                flags[pair] = Flags(*map(all, both))
        return flags


def last_content_token(part: Segment, tokens: Span) -> int:
    """`regulated` in `up-regulated`, `essential` in `essential for`."""
    texts = {token: part.plain(token, token + 1).lower() for token in range(*tokens)}
    content = [token for token, text in texts.items() if text.isalpha() and text not in _NOT_HEADS]
    return content[-1] if content else tokens[1] - 1


def gold_events(
    document: Document,
    split: Segmentation,
    mentions: Placed,
    head: Callable[[int, Span], int] | None = None,
) -> list[GoldEvents]:
    """`head` reduces some tokens of a segment to one; by default, to the last content token."""
    golds = [GoldEvents() for _ in split.segments]
    for index, node in sorted(set(mentions.values())):
        golds[index].mentions.append(node)
    names = {name: group for group in document.equivalences for name in group}
    for name, (index, node) in mentions.items():
        here = [mentions[n][1] for n in names.get(name, ()) if mentions.get(n, (-1,))[0] == index]
        if len(here) > 1:
            golds[index].aliases[node] = here[0]

    def anchor(span: Span, kind: str) -> tuple[int, Node] | None:
        if (place := split.locate(span)) is None:
            return None
        index, tokens = place
        at = head(index, tokens) if head else last_content_token(split.segments[index], tokens)
        golds[index].anchors[Node(at, at + 1, kind)] = tokens
        return index, Node(at, at + 1, kind)

    events = inner_first(document.events or ())
    referred = {arg.ref for event in events for arg in event.args}
    values: dict[str, tuple[int, Node | Frame]] = dict(mentions)
    for entity in document.entities or ():
        is_span = not entity.given and entity.id in referred
        if is_span and (place := anchor((entity.start, entity.end), SPAN + entity.type)):
            values[entity.id] = place
    for event in events:
        if place := anchor(event.trigger[:2], event.type):
            index, trigger = place
            args = tuple(
                (arg.base_role, _value((arg.ref, *names.get(arg.ref, ())), index, values))
                for arg in event.args
            )
            frame = Frame(trigger, args, flags=Flags(event.negated, event.speculated))
            values[event.id] = index, frame
            golds[index].events.append(frame)
            golds[index].gaps |= _gaps(event)
    return golds


def _value(
    names: tuple[str, ...], segment: int, values: Mapping[str, tuple[int, Node | Frame]]
) -> Node | Frame:
    here = (values[name][1] for name in names if name in values and values[name][0] == segment)
    return next(here, ELSEWHERE)


def _gaps(event: Event) -> set[tuple[str, str]]:
    roles = {arg.role for arg in event.args}
    return {(event.type, arg.base_role) for arg in event.args if arg.base_role not in roles}
