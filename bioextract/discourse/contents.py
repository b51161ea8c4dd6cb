"""The relations and events that lie in the arguments of discourse relations."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from bioextract.document import Document, Span


class Contents(NamedTuple):
    """Ids in the document's order, relations before events."""

    arg1: tuple[str, ...]
    arg2: tuple[str, ...]


def argument_contents(document: Document) -> list[Contents]:
    """For each discourse relation. An event lies where its trigger does, and a relation where
    both of its ends do."""
    if not document.discourse:
        return []
    claims = list(_claims(document))
    by_start = sorted((min(parts)[0], number) for number, (_, parts) in enumerate(claims))

    def within(argument: tuple[Span, ...]) -> tuple[str, ...]:
        stretches = _merged(argument)
        starting_here = (
            number
            for start, end in stretches
            for _, number in by_start[
                bisect_left(by_start, (start,)) : bisect_left(by_start, (end,))
            ]
        )
        candidates = (claims[number] for number in sorted(starting_here))
        return tuple(
            name for name, parts in candidates if all(_covers(stretches, part) for part in parts)
        )

    return [Contents(within(link.arg1), within(link.arg2)) for link in document.discourse]


def _claims(document: Document) -> Iterator[tuple[str, tuple[Span, ...]]]:
    """The id of each relation and event, with the spans that must all be in an argument."""
    events = document.events or ()
    places = {name: e.trigger.parts for e in events for name in (e.trigger.id, e.id)}
    places |= {entity.id: entity.parts for entity in document.entities or ()}
    for relation in document.relations or ():
        if relation.head in places and relation.tail in places:  # a bare document may lack them
            yield relation.id, places[relation.head] + places[relation.tail]
    yield from ((event.id, event.trigger.parts) for event in events)


def _merged(parts: tuple[Span, ...]) -> list[Span]:
    stretches: list[Span] = []
    for start, end in sorted(parts):
        if stretches and start <= stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return stretches


def _covers(stretches: list[Span], part: Span) -> bool:
    before = bisect_right(stretches, part[0], key=lambda stretch: stretch[0])
    return before > 0 and part[1] <= stretches[before - 1][1]
