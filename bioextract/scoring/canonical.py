"""Events in the form in which the BioNLP 2011 GE scorer compares them (Kim et al. 2011).

Arguments are put in order, Equiv is applied, and then the events that are equal by their ids merge.
The order is not restored after Equiv, so a protein's alias can put a Binding's Themes out of it.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bioextract.document import Argument, Document, Event, Span, Trigger, inner_first

SITES = ("Site", "CSite")
LOCATIONS = ("AtLoc", "ToLoc", "FromLoc")
SECONDARY = frozenset(SITES + LOCATIONS)  # Task 2's roles
_SITE_TYPE = "Entity"  # of all GE's sites and locations
_NUMBER = re.compile(r"\d{1,18}$")


@dataclass(frozen=True, slots=True)
class TextSpan:
    """An argument that is not given, such as a site."""

    id: str
    type: str
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class Canonical:
    type: str
    trigger: Trigger
    args: tuple[tuple[str, "Value"], ...]
    written: list[Event] = field(default_factory=list)  # the events that it stands for

    @property
    def themes(self) -> list[tuple[str, "Value"]]:
        return [arg for arg in self.args if arg[0] == "Theme"]


Value = str | TextSpan | Canonical  # a string is the id of a gold protein, or of nothing


class _Distinct:
    """The events made so far, of which no two are equal by their ids."""

    def __init__(self) -> None:
        self.events: dict[tuple[object, ...], Canonical] = {}

    def add(
        self, like: Event | Canonical, args: Iterable[tuple[str, Value]], written: Iterable[Event]
    ) -> Canonical:
        key = like.type, like.trigger, tuple(args)
        if (event := self.events.get(key)) is None:
            event = self.events[key] = Canonical(*key)
        event.written.extend(written)
        return event


def whole_events(
    document: Document, gold: Document, *, is_gold: bool, secondary: bool
) -> list[Canonical]:
    """`secondary` keeps the sites and locations."""
    return _events(document, gold, is_gold, secondary, _representatives(gold))


def pieces(document: Document, gold: Document, *, is_gold: bool) -> list[Canonical]:
    """The decomposed mode: an event of its own for each argument, and for each Theme inside it.

    Pieces that only Equiv makes equal merge in a prediction, and stay apart in the gold.
    """
    distinct = _Distinct()
    fillers: dict[Value, list[Value]] = {}
    for event in _events(document, gold, is_gold, True, {}):
        own = [
            distinct.add(event, [(role.rstrip("0123456789"), filler)], event.written)
            for role, value in event.args
            for filler in fillers.get(value, [value])
        ]
        # In CG and PC a nested event may have no Theme; its type and trigger then stand for it.
        themes: list[Value] = [piece for piece in own if piece.themes]
        fillers[event] = themes or [distinct.add(event, (), ())]

    renamed: dict[Value, Value] = dict(_representatives(gold).items())
    merged, found = _Distinct(), []
    for piece in distinct.events.values():
        args = [(role, renamed.get(value, value)) for role, value in piece.args]
        renamed[piece] = same = merged.add(piece, args, piece.written)
        found.append(same)
    return [piece for piece in (found if is_gold else merged.events.values()) if piece.args]


def _representatives(gold: Document) -> dict[str, str]:
    return {name: group[0] for group in gold.equivalences for name in group}


def _events(
    document: Document,
    gold: Document,
    is_gold: bool,
    secondary: bool,
    representative: Mapping[str, str],
) -> list[Canonical]:
    """Inner events come before the events that hold them."""
    if not document.events:
        return []
    values = _entity_values(document, gold)
    distinct = _Distinct()
    for event in inner_first(document.events):
        args = [a for a in event.args if secondary or a.base_role not in SECONDARY]
        if event.type == "Binding" and not is_gold:
            args = _numbered_themes_only(args, gold)
        ordered = [
            (role, representative.get(value, value) if isinstance(value, str) else value)
            for role, value in _ordered(args, values)
        ]
        values[event.id] = distinct.add(event, ordered, [event])
    return list(distinct.events.values())


def _entity_values(document: Document, gold: Document) -> dict[str, Value]:
    """Each entity as the gold protein at its offsets, or else as a span of text."""
    proteins = {entity.id: entity.parts for entity in gold.entities or () if entity.given}
    at = {parts: name for name, parts in reversed(proteins.items())}
    # A site is no protein even where it covers one exactly.
    site_types = {_SITE_TYPE} | {entity.type for entity in gold.entities or () if not entity.given}
    site_types -= {entity.type for entity in gold.entities or () if entity.given}
    values: dict[str, Value] = {}
    for entity in document.entities or ():
        is_site = entity.type in site_types
        if entity.parts in at and not is_site:
            is_same = proteins.get(entity.id) == entity.parts
            values[entity.id] = entity.id if is_same else at[entity.parts]
        else:  # any other mention, such as a DNA region, may serve as a site
            kind = _SITE_TYPE if entity.given and not is_site else entity.type
            values[entity.id] = TextSpan(entity.id, kind, (entity.start, entity.end))
    return values


def _numbered_themes_only(args: list[Argument], gold: Document) -> list[Argument]:
    """GE drops a Theme whose label repeats. A gold that repeats labels, as PC's does, allows it."""
    if not _repeats_theme(args) or any(_repeats_theme(event.args) for event in gold.events or ()):
        return args
    first = {arg.role: arg for arg in reversed(args) if arg.base_role == "Theme"}
    return [*first.values(), *(arg for arg in args if arg.base_role != "Theme")]


def _repeats_theme(args: Iterable[Argument]) -> bool:
    labels = [arg.role for arg in args if arg.base_role == "Theme"]
    return len(set(labels)) < len(labels)


def _ordered(args: list[Argument], values: Mapping[str, Value]) -> list[tuple[str, Value]]:
    """By role, and within a role by value. Only the sites of several Themes keep a number."""
    filled = [(arg.base_role, _number(arg.role), values.get(arg.ref, arg.ref)) for arg in args]
    if len({role for role, _, _ in filled}) == len(filled):  # nothing repeats, as is usual
        return sorted((role, value) for role, _, value in filled)

    def sites(number: int) -> list[Any]:
        return sorted(_rank(value) for role, n, value in filled if (role, n) == ("Site", number))

    themes = sorted((_rank(value), sites(n), n) for role, n, value in filled if role == "Theme")
    if len(themes) > 1:
        place = {number: index for index, (*_, number) in enumerate(themes, 1)}
        filled = [(f"Site{place.get(n, 0)}" if r == "Site" else r, n, v) for r, n, v in filled]
    return sorted(((r, value) for r, _, value in filled), key=lambda arg: (arg[0], _rank(arg[1])))


def _rank(value: Value) -> tuple[Any, ...]:
    """Proteins go by the number in their gold id. Other ids are arbitrary, so content decides."""
    if isinstance(value, str):
        return 0, _number(value), value
    if isinstance(value, TextSpan):
        return 1, value.type, value.span
    rest = [(role, _rank(inner)) for role, inner in value.args if role != "Theme"]
    return 2, value.type, [_rank(theme) for _, theme in value.themes], value.trigger[:2], rest


def _number(name: str) -> int:
    digits = _NUMBER.search(name)
    return int(digits[0]) if digits else 1
