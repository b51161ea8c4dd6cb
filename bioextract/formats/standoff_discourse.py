"""Discourse in a .ann or a .a2: each relation is an event, whose roles point at two spans.

Its lines are told from all others by their types, which `brat_config` reserves.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from bioextract.document import (
    ALTLEX,
    EXPLICIT,
    Curated,
    DiscourseRelation,
    Document,
    Event,
    Normalisation,
    Span,
)
from bioextract.formats import brat_config, brat_spans
from bioextract.formats.brat_config import (
    ARGUMENT,
    ARGUMENT_ROLES,
    DISCOURSE_EVENTS,
    DISCOURSE_FIELDS,
    TRIGGER,
    Declaration,
    escape,
    escape_phrase,
    escape_value,
    unescape,
)
from bioextract.formats.brat_spans import CUT
from bioextract.formats.records import LocatedError
from bioextract.formats.standoff_lines import FLAGS, Annotations, Line
from bioextract.formats.standoff_writer import Dialect, additions

_KINDS = {name: kind for kind, name in DISCOURSE_EVENTS.items()}
_OURS = re.compile(rf"\s*([TE]\S*)\s+(?:{'|'.join([ARGUMENT, *_KINDS])})[\s:]")
_ABOUT = re.compile(r"\s*[AMN#]\S*\s+\S+\s+(\S+)")
_OWN_ID = re.compile(r"D[0-9]+")
_WORD = re.compile(r"\w+|\S")
_WITH_CONNECTIVE = (EXPLICIT, ALTLEX)  # as a rule; the attribute TRIGGER marks an exception
_CONNECTIVE, _PLACEHOLDER = "Connective", "Placeholder"
# Labels are escaped before they get here, since the reserved ones must stay as they are.
_DIALECT = Dialect("", "A", str, str, brat_config.escape_id, brat_spans.fragments)


def split(lines: Iterable[Line]) -> tuple[list[Line], list[Line]]:
    """The lines of the discourse layer, and all the others."""
    lines = list(lines)
    owners = [_OURS.match(line.content) for line in lines]
    names = {match[1] for match in owners if match}
    if not names:
        return [], lines
    ours: list[Line] = []
    others: list[Line] = []
    for line, owner in zip(lines, owners, strict=True):
        about = owner or _ABOUT.match(line.content)
        (ours if about and about[1] in names else others).append(line)
    return ours, others


def annotate(document: Document, lines: list[Line]) -> Document:
    """The document, with the relations of the lines that `split` gave to this layer."""
    found = Annotations()
    for line in lines:
        found.add(line)
    if not document.bare:
        placed = brat_spans.placed(list(found.spans.values()), document.text)
        found.spans = {span.id: span for span in placed}
    line_of = {line.content.split()[0]: line for line in lines}
    resolved = found.resolve(document.id, document.text, lambda _: False)
    events = resolved.events or ()
    used = {ref for event in events for _, ref in event.args}
    arguments = {}
    for span in resolved.entities or ():
        arguments[span.id] = _whole(span.parts, span, document.text)
        if span.id not in used:
            found.warn(line_of[span.id], f"left out {span.id}, which is in no discourse relation")
        elif span.note or span.normalisations or set(span.attributes) - {CUT}:
            found.warn(line_of[span.id], f"left out what is said of the argument {span.id}")
    taken = {event.id[1:] for event in events}
    fresh = (f"D{number}" for number in count(1) if f"D{number}" not in taken)
    relations = []
    for event in events:
        refs = dict(event.args)
        if len(event.args) != 2 or not all(refs.get(role) in arguments for role in ARGUMENT_ROLES):
            roles, line = " and one ".join(ARGUMENT_ROLES), line_of[event.id]
            cause = f"{event.id} needs one {roles}, each of the type {ARGUMENT}"
            raise LocatedError(line.path, line.number, cause)
        name = event.id[1:] if _OWN_ID.fullmatch(event.id[1:]) else next(fresh)
        arg1, arg2 = (arguments[refs[role]] for role in ARGUMENT_ROLES)
        relations.append(_relation(name, event, arg1, arg2, document.text))
    warnings = (*document.warnings, *found.warnings)
    return replace(document, discourse=tuple(relations), warnings=warnings)


def _whole(parts: tuple[Span, ...], owner: Curated, text: str) -> tuple[Span, ...]:
    return brat_spans.joined(parts, text) if CUT in owner.attributes else parts


def _relation(
    name: str, event: Event, arg1: tuple[Span, ...], arg2: tuple[Span, ...], text: str
) -> DiscourseRelation:
    kind = _KINDS.get(event.type, event.type)
    said = {label: value for label, value in event.attributes if (label, value) != CUT}
    said |= {label: True for label, flag in FLAGS.items() if getattr(event, flag)}
    fields: dict[str, Any] = {"sense": None}
    for field, label in DISCOURSE_FIELDS.items():
        if isinstance(value := said.pop(label, None), str):
            fields[field] = brat_config.unescape_phrase(value)
    trigger = said.pop(TRIGGER, _CONNECTIVE if kind in _WITH_CONNECTIVE else _PLACEHOLDER)
    return DiscourseRelation(
        name,
        kind,
        connective=_whole(event.trigger.parts, event, text) if trigger == _CONNECTIVE else (),
        arg1=arg1,
        arg2=arg2,
        attributes=tuple(
            (unescape(label), unescape(value) if isinstance(value, str) else value)
            for label, value in said.items()
        ),
        normalisations=tuple(
            Normalisation(unescape(entry), title, unescape(label))
            for entry, title, label in event.normalisations
        ),
        note=event.note,
        **fields,
    )


def render(document: Document, other_lines: str) -> str:
    """The layer's lines. Their ids have a D for a second letter, and are none of `other_lines`."""
    if not document.discourse:
        return ""
    text = document.text
    others = {line.partition("\t")[0] for line in other_lines.split("\n")}
    taken = others | {f"E{relation.id}" for relation in document.discourse}
    numbers = {prefix: count(1) for prefix in "TEAN#"}
    spans: dict[tuple[str, tuple[Span, ...]], str] = {}
    lines = []

    def fresh(prefix: str) -> str:
        return next(name for n in numbers[prefix] if (name := f"{prefix}D{n}") not in taken)

    def span(label: str, parts: tuple[Span, ...]) -> str:
        if (label, parts) not in spans:
            name = spans[label, parts] = fresh("T")
            pieces, quote = brat_spans.fragments(text, brat_spans.apart(parts))
            lines.append(f"{name}\t{label} {';'.join(f'{a} {b}' for a, b in pieces)}\t{quote}")
            if label == ARGUMENT and brat_spans.is_cut(text, parts):
                lines.append(f"{fresh('A')}\t{CUT[0]} {name}")
        return spans[label, parts]

    for relation in document.discourse:
        name, label = f"E{relation.id}", DISCOURSE_EVENTS[relation.kind]
        if name in others or not _OWN_ID.fullmatch(relation.id):
            name = fresh("E")
        trigger = span(label, relation.connective or (_first_word(relation.arg2, text),))
        ends = zip(ARGUMENT_ROLES, (relation.arg1, relation.arg2), strict=True)
        args = " ".join(f"{role}:{span(ARGUMENT, parts)}" for role, parts in ends)
        lines.append(f"{name}\t{label}:{trigger} {args}")
        written = Curated(
            attributes=tuple(_attributes(relation, text)),
            normalisations=tuple(n._replace(type=escape(n.type)) for n in relation.normalisations),
            note=relation.note,
        )
        lines += [f"{fresh(prefix)}\t{rest}" for prefix, rest in additions(written, name, _DIALECT)]
    return "".join(f"{line}\n" for line in lines)


def _first_word(parts: tuple[Span, ...], text: str) -> Span:
    """An event must have a trigger, even where there is no connective."""
    return next((word.span() for part in parts for word in _WORD.finditer(text, *part)), parts[0])


def _attributes(relation: DiscourseRelation, text: str) -> Iterator[tuple[str, str | bool]]:
    """As they are written."""
    for field, label in DISCOURSE_FIELDS.items():
        if phrase := getattr(relation, field):
            yield label, escape_phrase(phrase)
    if bool(relation.connective) != (relation.kind in _WITH_CONNECTIVE):
        yield TRIGGER, _CONNECTIVE if relation.connective else _PLACEHOLDER
    if brat_spans.is_cut(text, relation.connective):
        yield CUT
    for label, value in relation.attributes:
        yield escape(label), escape_value(value) if isinstance(value, str) else value


def declarations(document: Document) -> Iterator[Declaration]:
    if document.discourse is None:
        return
    relations, text = document.discourse, document.text
    senses = {sense for r in relations for sense in (r.sense, r.sense2) if sense}
    yield from brat_config.discourse_declarations(senses)
    for relation in relations:
        for label, value in _attributes(relation, text):
            yield from brat_config.discourse_attribute(label, value)
        if brat_spans.is_cut(text, relation.arg1 + relation.arg2):
            yield Declaration("discourse", CUT[0], "Arg", ARGUMENT)


def losses(document: Document) -> dict[str, bool]:
    """Whether any span would be read back in other parts than it has."""
    text = document.text
    spans = [parts for r in document.discourse or () for parts in (r.connective, r.arg1, r.arg2)]

    def is_kept(parts: tuple[Span, ...]) -> bool:
        pieces, quote = brat_spans.fragments(text, parts)
        is_cut = brat_spans.is_cut(text, parts)
        return bool(quote) and parts == (brat_spans.joined(pieces, text) if is_cut else pieces)

    return {
        "parts of a discourse span that overlap or are out of order": any(
            brat_spans.apart(parts) != parts for parts in spans
        ),
        "a line break or a tab at the edge of a discourse span's part": not all(
            is_kept(brat_spans.apart(parts)) for parts in spans if parts
        ),
    }
