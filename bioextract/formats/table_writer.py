"""Writing claims as a table for spreadsheets, pandas and R. docs/exports.md lists the columns."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bioextract.document import Document
from bioextract.formats import losses
from bioextract.formats.claims import Claim, Phrase, claims_of
from bioextract.formats.jsonl_writer import json_text
from bioextract.formats.line_fields import CONTROLS


class Dialect(NamedTuple):
    delimiter: str
    mark: str  # at the start of the file


TSV = Dialect("\t", "")
CSV = Dialect(",", "\ufeff")  # without the mark, Excel reads α as Î±

HOLDS = (
    losses.ENTITIES,
    losses.RELATIONS,
    losses.EVENTS,
    losses.CONCEPT_RELATIONS,
    losses.SECTIONS,
    losses.METADATA,
    losses.SCORES,
    losses.SPECULATION,
    losses.CONCEPT_IDS,
)
_FROM_META = ("year", "retracted")
COLUMNS = (
    *("document", "claim", "layer", "subject", "type", "object"),
    *("status", "negated", "speculated", "score", "sentence", "section"),
    *("trigger", "other_arguments"),
    *("subject_type", "subject_concepts", "subject_start", "subject_end"),
    *("object_type", "object_concepts", "object_start", "object_end"),
    *("trigger_start", "trigger_end"),
    *_FROM_META,
)
_LONGEST_CELL = 32_000  # Excel's limit is 32,767
_CONTROL = re.compile(f"[{CONTROLS}]")
_FORMULA = re.compile(r"[\s\u200b-\u200f\u2060\ufeff]*[-=+@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def header(dialect: Dialect, keep: Sequence[str]) -> str:
    names = list(COLUMNS)
    for name in map(_text_cell, _own_fields(keep)):
        while name in names:
            name = f"kept_{name}"
        names.append(name)
    return dialect.mark + _lines(dialect, [names])


def render(
    dialect: Dialect, document: Document, keep: Sequence[str]
) -> tuple[str, dict[str, object]]:
    """The document's rows, and whether it has each of the things that no column holds."""
    claims, meta = claims_of(document), document.meta or {}
    fields = (*_FROM_META, *_own_fields(keep))
    shared = [_text_cell(document.id), *(_value_cell(meta.get(field)) for field in fields)]
    name, *values = (cell[:_LONGEST_CELL] for cell in shared)
    used = {ref for relation in document.relations or () for ref in (relation.head, relation.tail)}
    used |= {arg.ref for event in document.events or () for arg in event.args}
    lost: dict[str, object] = {
        "a text without claims": not claims,
        "mentions that are in no claim": any(e.id not in used for e in document.entities or ()),
        "metadata that --keep does not name": claims and meta.keys() - fields,
        "the novelty of a relation": any(
            relation.novel is not None for relation in document.concept_relations or ()
        ),
        f"a field of over {_LONGEST_CELL:,} characters": claims and shared != [name, *values],
    }
    return _lines(dialect, ([name, *_cells(claim), *values] for claim in claims)), lost


def _own_fields(keep: Sequence[str]) -> list[str]:
    return [name for name in dict.fromkeys(keep) if name not in _FROM_META]


def _cells(claim: Claim) -> list[str]:
    subject, target = claim.subject, claim.object
    named = (claim.id, claim.layer, subject.text, claim.type, target.text, _status(claim))
    # So that the two flags alone never show what is nested in a denial or a hedge as a fact.
    stance = (claim.negated, claim.speculated or bool(claim.within), claim.score)
    context = (claim.sentence, claim.section or "", claim.trigger.text, claim.others.text)
    return [
        *map(_text_cell, named),
        *map(_value_cell, stance),
        *map(_text_cell, context),
        *(_text_cell(subject.type), _text_cell(subject.concepts), *_offsets(subject)),
        *(_text_cell(target.type), _text_cell(target.concepts), *_offsets(target)),
        *_offsets(claim.trigger),
    ]


def _status(claim: Claim) -> str:
    flags = ["negated"] * claim.negated + ["speculated"] * claim.speculated
    flags += [f"inside a {claim.within} event"] * bool(claim.within)
    return ", ".join(flags) or "stated"


def _offsets(phrase: Phrase) -> Iterable[str]:
    return map(str, phrase.span) if phrase.span else ("", "")


def _value_cell(value: object) -> str:
    """Numbers stay numbers, also those that a table gave as text."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return _text_cell("; ".join(value))
    text = value if isinstance(value, str) else json_text(value)
    return text if _NEGATIVE_NUMBER.fullmatch(text) else _text_cell(text)


def _text_cell(text: str) -> str:
    """On one line, with escape codes spelled out, and an apostrophe before a formula."""
    if not text.isprintable():
        text = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", " ".join(text.split()))
    text = text.strip()
    return f"'{text}" if _FORMULA.match(text) else text


def _lines(dialect: Dialect, rows: Iterable[Sequence[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=dialect.delimiter, lineterminator="\n").writerows(rows)
    return stream.getvalue()
