"""BioDRB's pipe format: one discourse relation to a line, in a file apart from the text."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bioextract.document import (
    DISCOURSE_KINDS,
    NOREL,
    DiscourseRelation,
    Document,
    Span,
    find_fault,
)
from bioextract.errors import RecordError
from bioextract.formats.brat_config import unescape
from bioextract.formats.records import (
    LocatedError,
    Record,
    checked,
    decode,
    lines_at_any_end,
    places_before_windows,
)

ANNOTATIONS, TEXTS = "GeniaAnn", "GeniaRaw"  # two trees of folders that mirror each other
SUFFIX = ".pipe"  # of annotations that lie beside their text
LINE = re.compile(rb"(Explicit|Implicit|AltLex|NoRel|EntRel)\|[\d.; ]*\|", re.IGNORECASE)

WIDTH = 27
KIND, CONNECTIVE, INSERTED, SENSE, SENSE2, ARG1, ARG2 = 0, 1, 7, 8, 9, 14, 20
_ATTRIBUTION = ("source", "type", "polarity", "determinacy", "span")
# The other columns, by the name of the attribute that holds an unusual value.
OTHER_COLUMNS = {
    **{f"Attribution_{name}": column for column, name in enumerate(_ATTRIBUTION, 2)},
    "Inserted2": 10,
    "Inserted2_sense": 11,
    "Inserted2_sense2": 12,
    "Sup1_span": 13,
    **{f"Arg1_attribution_{name}": column for column, name in enumerate(_ATTRIBUTION, 15)},
    **{f"Arg2_attribution_{name}": column for column, name in enumerate(_ATTRIBUTION, 21)},
    "Sup2_span": 26,
}
# The writer asserts the relation, and the arguments inherit that. NoRel has no attribution.
_USUAL = tuple("||Wr|Comm|Null|Null||||||||||Inh|Null|Null|Null|||Inh|Null|Null|Null||".split("|"))
_KINDS = {kind.lower(): kind for kind in DISCOURSE_KINDS}
_PART = re.compile(r"\s*([0-9]{1,12})\.\.([0-9]{1,12})\s*")


def usual_columns(kind: str) -> tuple[str, ...]:
    return ("",) * WIDTH if kind == NOREL else _USUAL


def mirror(path: Path, tree: str, other: str) -> Path | None:
    """The same file in the other tree, if it is in a folder named `tree` or in one right below."""
    parts = Path(os.path.abspath(path)).parts
    for depth in (2, 3):
        if len(parts) > depth and parts[-depth] == tree:
            return Path(*parts[:-depth], other, *parts[1 - depth :])
    return None


def text_of(annotations: Path) -> Path | None:
    """Where the text of a file in GeniaAnn belongs. A link to such a file finds it too."""
    txt = mirror(annotations, ANNOTATIONS, TEXTS)
    if not (txt and txt.exists()) and (annotations.is_symlink() or annotations.parent.is_symlink()):
        txt = mirror(annotations.resolve(), ANNOTATIONS, TEXTS) or txt
    return txt and txt.with_suffix(".txt")


def texts_read_with(path: Path) -> Path | None:
    """The file or folder in GeniaRaw that is read along with this one in GeniaAnn."""
    if path.is_dir():
        inside = text_of(path / "ID.txt")
        texts = inside and inside.parent
    else:
        texts = text_of(path)
    return texts if texts and texts.exists() else None


def annotate(document: Document, path: Path) -> Record:
    """The document, with the relations of this file."""
    return checked(partial(_annotated, document, path), path)


def _annotated(document: Document, path: Path) -> Document:
    relations: list[DiscourseRelation] = []
    for number, data in lines_at_any_end(path):
        if not (line := decode(data, path, number)).replace("|", "").strip():
            continue
        try:
            relation = _relation(f"D{len(relations) + 1}", line)
            alone = Document("", document.text, bare=document.bare, discourse=(relation,))
            if fault := find_fault(alone):
                raise RecordError(fault)
        except RecordError as error:
            raise LocatedError(path, number, str(error)) from error
        relations.append(relation)
    warnings = []
    if moved := moved_for_windows(relations, document.text):
        relations = moved
        warnings.append(f"{path}: moved the offsets past the text's CRLF or byte-order mark")
    if not document.bare and (misfits := _misfits(relations, document.text)) > len(relations):
        warnings.append(
            f"{path}: {misfits} offsets cut a word or take in a space; were they set on this "
            "text, and do they count characters?"
        )
    return replace(document, discourse=tuple(relations), warnings=(*document.warnings, *warnings))


def _relation(name: str, line: str) -> DiscourseRelation:
    written = line.split("|")
    columns = [unescape(column.strip()) for column in written]
    if len(columns) < WIDTH or any(columns[WIDTH:]):
        raise RecordError(f"expected {WIDTH} columns separated by |, found {len(columns)}")
    if (kind := _KINDS.get(columns[KIND].lower())) is None:
        kinds = ", ".join(DISCOURSE_KINDS)
        raise RecordError(f"there is no kind {columns[KIND]!r:.40}; the kinds are {kinds}")
    usual = usual_columns(kind)
    return DiscourseRelation(
        name,
        kind,
        columns[SENSE] or None,
        _spans(columns[CONNECTIVE], "the connective"),
        _spans(columns[ARG1], "Arg1"),
        _spans(columns[ARG2], "Arg2"),
        sense2=columns[SENSE2] or None,
        inserted=unescape(written[INSERTED].lstrip()) or None,  # the corpus has a "thus "
        attributes=tuple(
            (label, columns[at]) for label, at in OTHER_COLUMNS.items() if columns[at] != usual[at]
        ),
    )


def _spans(column: str, role: str) -> tuple[Span, ...]:
    matches = [_PART.fullmatch(part) for part in column.split(";") if part.strip()]
    if not all(matches):
        raise RecordError(f"{role} is {column!r:.40}; expected offsets such as 0..7;12..20")
    return tuple((int(match[1]), int(match[2])) for match in matches if match)


def moved_for_windows(
    relations: Iterable[DiscourseRelation], text: str
) -> list[DiscourseRelation] | None:
    """The relations at new offsets, if the text has gained CRLF or a byte-order mark since.

    The format quotes no text, so the evidence is that spans begin and end with whole words.
    """
    if "\r\n" not in text and not text.startswith("\ufeff"):
        return None
    relations, places = list(relations), places_before_windows(text)

    def move(parts: Iterable[Span]) -> tuple[Span, ...]:
        return tuple((places[start], places[end - 1] + 1) for start, end in parts)

    def move_column(label: str, value: str | bool) -> str | bool:
        if not (label.endswith("_span") and isinstance(value, str)):
            return value
        return _PART.sub(lambda match: spell(move(_spans(match[0], label))), value)

    try:
        moved = [
            replace(
                r,
                connective=move(r.connective),
                arg1=move(r.arg1),
                arg2=move(r.arg2),
                attributes=tuple((name, move_column(name, value)) for name, value in r.attributes),
            )
            for r in relations
        ]
    except IndexError:
        return None
    return moved if 2 * _misfits(moved, text) < _misfits(relations, text) else None


def _misfits(relations: Iterable[DiscourseRelation], text: str) -> int:
    """How many edges of spans cut a word, or have a space on their inner side."""

    def misfit(edge: int, inner: str) -> bool:
        in_word = 0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum()
        return in_word or inner.isspace() or inner == "\ufeff"

    parts = (part for r in relations for part in r.connective + r.arg1 + r.arg2)
    return sum(misfit(start, text[start]) + misfit(end, text[end - 1]) for start, end in parts)


def spell(parts: Iterable[Span]) -> str:
    return ";".join(f"{start}..{end}" for start, end in parts)
