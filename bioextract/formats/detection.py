"""Telling a file's format by its first lines. Its name decides only where they do not."""

import re
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bioextract.formats import pgr, pubtator, semeval
from bioextract.formats.fields import Fields
from bioextract.formats.layouts import json_file, nbib, table_header, xml_file
from bioextract.formats.layouts.table_header import Header
from bioextract.formats.records import suffix
from bioextract.formats.streams.cursor import Cursor

OPENING_LINES = 30  # a title or a damaged start may take all but one of them


class Format(Enum):
    JSON = "JSON"
    XML = "XML"
    TAGGED = "MEDLINE text"
    TABLE = "a table"
    PUBTATOR = "PubTator"
    CONLLU = "CoNLL-U"
    PGR = "PGR"
    SEMEVAL = "SemEval"
    ANSWERS = "SemEval's answers"
    RELATIONS = "ChemProt's relations"
    TEXT = "plain text"
    IDS = "a list of ids"
    EMPTY = "an empty file"
    UNKNOWN = "unknown"


class Detected(NamedTuple):
    format: Format
    header: Header | None = None  # a table's, if one names a column of text
    remark: str = ""  # what an unknown format is, and what to do about it


BY_SUFFIX = {
    **dict.fromkeys((".json", *json_file.LINE_SUFFIXES), Format.JSON),
    **dict.fromkeys((".xml", ".nxml"), Format.XML),
    **dict.fromkeys((".nbib", ".medline", ".ris"), Format.TAGGED),
    **dict.fromkeys(table_header.SUFFIXES, Format.TABLE),
    ".pubtator": Format.PUBTATOR,
    ".conllu": Format.CONLLU,
}
_UNPACK, _EXPORT = "unpack it, and name the folder", "export it as JSONL or CSV"
_OTHERS = {
    re.compile(magic): remark
    for magic, remark in {
        rb"%PDF-": "PDF; extract its text first",
        rb"PK(\x03\x04|\x05\x06)": f"a zip archive or an Office file; {_UNPACK}, or save it as CSV",
        rb"(?s).{257,600}ustar[\0 ]": f"a tar archive; {_UNPACK}",
        rb"PAR1[\0-\x1f]": f"Parquet; {_EXPORT}",
        rb"ARROW1\0": f"Arrow; {_EXPORT}",
        rb"SQLite format 3\0": f"an SQLite database; {_EXPORT}",
        rb"\{\\rtf": "RTF; save it as plain text",
        rb"\s*@[A-Za-z]{4,15}\{": "BibTeX; export it as RIS or CSV",
        rb".{0,3}FN (Clarivate|Thomson|ISI)": "Web of Science's text; export it tab-delimited",
        rb".{0,3}%0 [A-Z]": "EndNote's tagged text; export it as RIS or XML",
        rb"(?i)\s*<(!doctype html|html)\b": "a web page; download the data itself",
        rb"version https://git-lfs": "a pointer of Git LFS; run `git lfs pull`",
    }.items()
}
# Read as plain text, each of these would be one document, and look like a success.
_CITATIONS = re.compile(rb"(?s)\s*+1\. (?>.*?\nPMID: \d).*?\n2\. ")
_IDS = re.compile(rb"(?:\s*+(?:PMC)?\d{6,9}(?=\s|\Z)){2,}+\s*+\d*+")  # the last may be cut short
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_JSON = re.compile(rb"""\x1e?\{\s*(["'}]|$|\w+\s*:)|\[\s*([{"]|\]?$|\[\s*\{)""")
_END_OF_JSON = re.compile(rb'"\s?:\s?"')
_XML = re.compile(rb"<(\?xml|!DOCTYPE|!--)")
_ELEMENT = re.compile(rb"<([A-Za-z][\w:.-]{0,100})[\s>/]")
_MARKUP = (b"p", b"div", b"span", b"h1", b"h2", b"h3", b"h4", b"i", b"b", b"em", b"sup", b"sub")
_FIRST_LINES = {
    Format.CONLLU: re.compile(rb"# ?(newdoc|sent_id|text ?=|global\.)|1(-\d+)?(\t[^\t]*){9}$"),
    Format.PGR: pgr.HEADER,
    Format.SEMEVAL: semeval.SENTENCE,
    Format.ANSWERS: semeval.ANSWER,
    Format.RELATIONS: re.compile(rb"(?:[^\t]*+\t){2,4}Arg[12]:[^\t]++\tArg[12]:"),
}


def detect(path: Path, cursor: Cursor, fields: Fields) -> Detected:
    """Reads no further than the line that settles it, and takes nothing from the cursor."""
    by_name = BY_SUFFIX.get(suffix(path))
    lines: list[bytes] = []
    for line in islice(cursor.opening(), OPENING_LINES):
        lines.append(line)
        if len(lines) == 1 and (found := _by_first_line(line.strip(), cursor, by_name)):
            return found
        if pubtator.PASSAGE.match(line):
            return Detected(Format.PUBTATOR)
        if nbib.OPENING.match(line):
            return Detected(Format.TAGGED)
        if line.startswith(b'{"') and json_file.is_object(line) and by_name != Format.TABLE:
            return Detected(Format.JSON)
        header = table_header.header_at(lines, fields)
        if header and header.is_sure and (by_name == Format.TABLE or not _is_prose(header)):
            return Detected(Format.TABLE, header)
    if not lines:
        is_all = len(cursor.data) < 1000 or not cursor.look_further()
        return Detected(Format.EMPTY if is_all else by_name or Format.TEXT)
    return _without_a_signature(lines, cursor, by_name, fields)


def _by_first_line(line: bytes, cursor: Cursor, by_name: Format | None) -> Detected | None:
    head = bytes(cursor.data[:1024])
    for magic, remark in _OTHERS.items():
        if magic.match(head):
            return Detected(Format.UNKNOWN, remark=remark)
    if _JSON.match(line):
        return Detected(Format.JSON)
    element = _ELEMENT.match(line + b" ")
    if _XML.match(line) or (element and element[1].decode() in xml_file.ROOTS):
        return Detected(Format.XML)
    for kind, form in _FIRST_LINES.items():
        if form.match(line[:4096]):
            return Detected(kind)
    if element and element[1].lower() not in _MARKUP and line.endswith(b">") and not by_name:
        return Detected(Format.XML)
    return None


def _is_prose(header: Header) -> bool:
    return header.dialect.is_padded and any(name.count(" ") > 2 for name in header.names)


def _as_a_listing(first: bytes, cursor: Cursor) -> Detected | None:
    start = b"\n".join(cursor.opening()) if re.match(rb"\s*(\d|PMC)", first) else b""
    if _CITATIONS.match(start):
        remark = "PubMed's `Abstract (text)`, which marks no field; save it in the format `PubMed`"
        return Detected(Format.UNKNOWN, remark=remark)
    if _IDS.fullmatch(start):
        return Detected(Format.IDS, remark="a list of ids without their texts; download those")
    return None


def _without_a_signature(
    lines: list[bytes], cursor: Cursor, by_name: Format | None, fields: Fields
) -> Detected:
    head = cursor.data[:4096]
    if len(_CONTROLS.findall(head)) > max(3, len(head) // 25):
        return Detected(Format.UNKNOWN, remark="binary data, or text in an unknown encoding")
    if not by_name and (listing := _as_a_listing(lines[0], cursor)):
        return listing
    header = table_header.best_header(lines, fields)
    if by_name:
        return Detected(by_name, header)
    if table_header.is_grid(lines[header.index if header else 0 :]):
        return Detected(Format.TABLE, header)
    if header and header.index == 0 and (fields.text or header.names[0] in ("text", "abstract")):
        return Detected(Format.TABLE, header)
    is_json = any(line.rstrip().endswith(b"}") and _END_OF_JSON.search(line) for line in lines[:2])
    return Detected(Format.JSON if is_json else Format.TEXT)
