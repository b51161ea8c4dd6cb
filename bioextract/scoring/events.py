"""Event matching by the rules of the BioNLP 2011 GE scorer (Kim et al. 2011), Task 1."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from bioextract.document import Argument, Document, Event, Span, inner_first
from bioextract.scoring.counts import Counts, Tally

_SECONDARY = ("Site", "CSite", "AtLoc", "ToLoc")  # Task 2's roles
_BARRIERS = " .!?,\"'"


@dataclass(frozen=True)
class Matching:
    approximate_span: bool = True  # the official -s
    approximate_recursive: bool = True  # the official -p


@dataclass(frozen=True, slots=True)
class _TextSpan:
    type: str
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class _Event:
    type: str
    trigger: Span
    args: tuple[tuple[str, "_Value"], ...]
    score: float | None


_Value = str | _TextSpan | _Event  # a string is the id of a gold protein, or of nothing


def score_events(predicted: Document, gold: Document, matching: Matching) -> Tally:
    proteins = [entity for entity in gold.entities or () if entity.given]
    own = [entity for entity in predicted.entities or () if entity.given]
    if not proteins and not own and not gold.bare:
        return Tally()  # the official tool skips a document whose .a1 is empty
    representative = {name: group[0] for group in gold.equivalences for name in group}
    answers = _canonical(predicted, _aligned_ids(predicted, gold), representative)
    expected = _canonical(gold, {entity.id: entity.id for entity in proteins}, representative)
    matcher = _Matcher(gold, matching)

    tally = Tally()
    for kind in {event.type for event in answers + expected}:
        ours, theirs = ([e for e in events if e.type == kind] for events in (answers, expected))
        hits = [[matcher.events(answer, event, False) for event in theirs] for answer in ours]
        right = sum(map(any, hits))
        found = sum(map(any, zip(*hits, strict=True)))
        spare = max(0, right - found)  # a right answer that is repeated costs nothing
        tally.types[kind] = Counts(len(theirs), found, len(ours) - spare, right - spare)
        tally.verdicts += [
            (answer.score, any(row))
            for answer, row in zip(ours, hits, strict=True)
            if answer.score is not None
        ]
    return tally


def _aligned_ids(predicted: Document, gold: Document) -> dict[str, str]:
    """The gold protein at each predicted entity's offsets; for a wrong one, an id of no protein."""
    proteins = {entity.id: entity.parts for entity in gold.entities or () if entity.given}
    at = {parts: name for name, parts in reversed(proteins.items())}
    aligned = {}
    for entity in predicted.entities or ():
        if proteins.get(entity.id) == entity.parts:
            aligned[entity.id] = entity.id
        elif entity.given or entity.parts in at:
            aligned[entity.id] = at.get(entity.parts, f"unmatched {entity.id}")
    return aligned


def _canonical(
    document: Document, proteins: Mapping[str, str], representative: Mapping[str, str]
) -> list[_Event]:
    """Order the arguments, then apply Equiv, then merge the events that are equal by their ids."""
    spans = {e.id: _TextSpan(e.type, (e.start, e.end)) for e in document.entities or ()}
    by_id: dict[str, _Event] = {}
    distinct: dict[tuple[object, ...], _Event] = {}

    def value(ref: str) -> _Value:
        if ref in proteins:
            return representative.get(proteins[ref], proteins[ref])
        return by_id.get(ref) or spans.get(ref) or representative.get(ref, ref)

    for event in inner_first(document.events or ()):
        args = tuple((arg.base_role, value(arg.ref)) for arg in _ordered(event, proteins))
        built = _Event(event.type, event.trigger[:2], args, event.score)
        by_id[event.id] = distinct.setdefault((event.type, event.trigger, args), built)
    return list(distinct.values())


def _ordered(event: Event, proteins: Mapping[str, str]) -> list[Argument]:
    core = [arg for arg in event.args if arg.base_role not in _SECONDARY]
    themes = sorted((a for a in core if a.base_role == "Theme"), key=lambda a: _number(a.role))
    if event.type == "Binding":
        first = {theme.role: theme for theme in reversed(themes)}  # a repeated role is dropped
        themes = sorted(first.values(), key=lambda a: _number(proteins.get(a.ref, a.ref)))
    return themes + sorted((a for a in core if a.base_role != "Theme"), key=lambda a: a.role)


def _number(name: str) -> tuple[int, str]:
    digits = re.search(r"\d{1,18}$", name)
    return int(digits[0]) if digits else 1, name


class _Matcher:
    def __init__(self, gold: Document, matching: Matching) -> None:
        self.matching = matching
        self.text = gold.text
        spans = [(entity.start, entity.end) for entity in gold.entities or ()]
        spans += [event.trigger[:2] for event in gold.events or ()]
        self.annotated = {position for span in spans for position in range(*span)}
        self.events = cache(self._events)  # nested events are shared, and so are their matches

    def _is_barrier(self, position: int) -> bool:
        return self.text[position] in _BARRIERS or position in self.annotated

    def _spans(self, answer: Span, gold: Span) -> bool:
        """Approximately: within the gold span, widened by a character and then to a barrier."""
        if not self.matching.approximate_span or not self.text:
            return answer == gold
        left, right = gold[0] - 1, gold[1] + 1
        while left > 0 and not self._is_barrier(left - 1):
            left -= 1
        while right < len(self.text) and not self._is_barrier(right):
            right += 1
        return left <= answer[0] and answer[1] <= right

    def _events(self, answer: _Event, gold: _Event, nested: bool) -> bool:
        if answer.type != gold.type or not self._spans(answer.trigger, gold.trigger):
            return False
        themes_only = nested and self.matching.approximate_recursive
        ours, theirs = (
            [arg for arg in event.args if arg[0] == "Theme" or not themes_only]
            for event in (answer, gold)
        )
        return len(ours) == len(theirs) and all(
            a[0] == b[0] and self._values(a[1], b[1]) for a, b in zip(ours, theirs, strict=True)
        )

    def _values(self, answer: _Value, gold: _Value) -> bool:
        if isinstance(answer, _Event) and isinstance(gold, _Event):
            return self.events(answer, gold, True)
        if isinstance(answer, _TextSpan) and isinstance(gold, _TextSpan):
            return answer.type == gold.type and self._spans(answer.span, gold.span)
        return answer == gold
