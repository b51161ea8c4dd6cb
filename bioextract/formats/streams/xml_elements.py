"""Cutting XML into its records, which lxml then parses one by one.

So a malformed record costs only itself, documents may follow each other, and since the parser
never sees a DTD, it can neither expand an entity nor fetch anything.
"""

import re
from collections.abc import Collection, Iterator
from functools import cache
from html.entities import html5
from typing import NamedTuple

from lxml import etree

from bioextract.errors import RecordError
from bioextract.formats import limits
from bioextract.formats.streams.compression import DamagedError
from bioextract.formats.streams.cursor import LOOK_AHEAD_BYTES, Cursor

Element = etree._Element

_QUOTED = rb"""\"[^"]*+"|'[^']*+'"""
_TAG = re.compile(rb"<(/?)([^\s<>/!?]++)(?:[^<>\"']++|" + _QUOTED + rb")*+>")
_SUBSET = rb"\[(?:[^\]\"'<]++|<!--(?s:.*?)-->|<(?!!--)|" + _QUOTED + rb")*+\]"
_DOCTYPE = re.compile(rb"<!(?i:DOCTYPE)(?:[^>\[\"']++|" + _QUOTED + rb"|" + _SUBSET + rb")*+>")
_OPAQUE = {b"<!--": b"-->", b"<![CDATA[": b"]]>", b"<?": b"?>"}
_PREFIX = re.compile(rb"\sxmlns:([\w.-]{1,100})\s?=\s?(" + _QUOTED + rb")")
# The DTDs declare these, so a file need not.
_USUAL_PREFIXES = {
    b"mml": b'"http://www.w3.org/1998/Math/MathML"',
    b"xlink": b'"http://www.w3.org/1999/xlink"',
    b"ali": b'"http://www.niso.org/schemas/ali/1.0/"',
    b"xsi": b'"http://www.w3.org/2001/XMLSchema-instance"',
}
_ENTITY = rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z_][\w.:-]{0,100});"
_ANY_ENTITY = re.compile(_ENTITY)
_PARSED_ENTITY = re.compile(rb"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|" + _ENTITY)
_TOO_DEEP = f"its elements are nested deeper than the limit of {limits.MAX_XML_DEPTH}"
_LONGEST_MARK = 100  # bytes of a tag that may have arrived without the rest
_NAMES_SHOWN = 20


class Piece(NamedTuple):
    line: int
    content: bytes
    root: str  # the name of its document's outermost element
    prefixes: bytes  # the namespaces that are declared around it, as attributes


class NoRecordsError(Exception):
    """A document holds none of the elements that were asked for."""

    def __init__(self, names: list[str]) -> None:
        self.names = names


def pieces(cursor: Cursor, names: Collection[str], sets: Collection[str]) -> Iterator[Piece]:
    """The outermost elements of these names. Only the elements in `sets` may be without any."""
    stack: list[tuple[str, dict[bytes, bytes]]] = []
    seen: dict[str, None] = {}
    has_records = has_root = False
    while tag := _next_tag(cursor, is_inside=bool(stack)):
        is_end, raw_name, size = tag
        name, is_empty = raw_name.decode(errors="replace"), cursor.data[size - 2] == ord("/")
        prefixes = stack[-1][1] if stack else _USUAL_PREFIXES
        if len(seen) < _NAMES_SHOWN:
            seen[name[:40]] = None
        if is_end:
            if not stack or stack.pop()[0] != name:
                raise _malformed(cursor, f"</{name[:40]}> closes nothing")
            cursor.drop(size)
        elif name in names:
            line, has_records = cursor.line, True
            content = cursor.take(size) if is_empty else _take_element(cursor, raw_name, size)
            declared = b"".join(b" xmlns:%s=%s" % pair for pair in prefixes.items())
            yield Piece(line, content, stack[0][0] if stack else name, declared)
        elif name.lower() == "html":
            raise DamagedError("it is a web page, and no XML export; download the data itself")
        else:
            own = dict(_PREFIX.findall(cursor.take(size))[:_NAMES_SHOWN])
            stack += [] if is_empty else [(name, prefixes | own)]
            if len(stack) > limits.MAX_XML_DEPTH:
                raise DamagedError(_TOO_DEEP)
        if not stack:
            if not has_records and next(iter(seen)) not in sets:
                raise NoRecordsError(list(seen))
            seen, has_records, has_root = {}, False, True
    if stack or not has_root:
        raise _cut_off(cursor)


def _malformed(cursor: Cursor, cause: str) -> DamagedError:
    remedy = "mend it, or export it again"
    return DamagedError(f"the XML is malformed in line {cursor.line} ({cause}); {remedy}")


def _cut_off(cursor: Cursor) -> DamagedError:
    line = cursor.line + cursor.data.count(b"\n")
    return DamagedError(f"the XML is cut off in line {line}; download or export it again")


def _next_tag(cursor: Cursor, is_inside: bool) -> tuple[bool, bytes, int] | None:
    """Go to the next tag between records: whether it is an end tag, its name and its size."""
    data = cursor.data
    while first := cursor.skip_blanks():
        if first != b"<":
            if not is_inside:
                raise _malformed(cursor, "there is text outside the outermost element")
            cursor.drop(end if (end := data.find(b"<")) >= 0 else len(data))
        elif tag := _TAG.match(data):
            return bool(tag[1]), bytes(tag[2]), tag.end()
        elif closer := next((end for start, end in _OPAQUE.items() if data.startswith(start)), b""):
            cursor.drop(2)
            while (end := data.find(closer)) < 0:
                cursor.drop(max(0, len(data) - len(closer)))
                if not cursor.more():
                    raise _cut_off(cursor)
            cursor.drop(end + len(closer))
        elif doctype := _DOCTYPE.match(data):
            cursor.drop(doctype.end())
        elif len(data) > 4 * LOOK_AHEAD_BYTES:
            raise _malformed(cursor, "a tag does not end")
        elif not cursor.more():
            raise _malformed(cursor, "a tag does not end") if b">" in data else _cut_off(cursor)
    return None


@cache
def _marks(name: bytes) -> re.Pattern[bytes]:
    name = re.escape(name)
    return re.compile(rb"<(?:!--|!\[CDATA\[|/%s\s{0,50}>|%s(?=[\s>]))" % (name, name))


def _take_element(cursor: Cursor, name: bytes, position: int) -> bytes:
    """Up to its end tag or, if it lacks that, up to the next element of its name."""
    data, marks = cursor.data, _marks(name)
    closer, sample = b"", None
    while True:
        if closer and (end := data.find(closer, position)) >= 0:
            position, closer = end + len(closer), b""
        elif not closer and (mark := marks.search(data, position)):
            position, closer = mark.end(), _OPAQUE.get(bytes(mark[0]), b"")
            if not closer:
                end = mark.end() if mark[0].startswith(b"</") else mark.start()
                if sample is None and end <= limits.MAX_RECORD_BYTES:
                    return cursor.take(end)
                sample = sample or cursor.sample()
                cursor.drop(end)
                return sample
        else:
            position = max(position, len(data) - _LONGEST_MARK)
            if sample or position > limits.MAX_RECORD_BYTES:
                sample = sample or cursor.sample()
                cursor.drop(position)
                position = 0
            if not cursor.more():
                raise _cut_off(cursor)


class Parser:
    """lxml's parsers are costly to make, and may not be shared between threads."""

    def __init__(self) -> None:
        self._parser = etree.XMLParser(
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
            huge_tree=True,  # for texts of over 10 MB; it lifts the limit on depth too
        )
        self._is_too_deep = etree.XPath("boolean(" + "*/" * limits.MAX_XML_DEPTH + "*)")

    def parse(self, piece: Piece) -> tuple[Element, set[str]]:
        """The element, and the entities in it that are left as they are written."""
        content, unknown = _with_characters(piece.content)
        try:
            wrapper = etree.fromstring(b"<r%s>%s</r>" % (piece.prefixes, content), self._parser)
        except etree.XMLSyntaxError as error:
            cause = re.sub(r",? line \d+(, column \d+)?", "", str(error.msg)).strip()[:200]
            line = piece.line + (error.lineno or 1) - 1
            cause = f"not well-formed XML in line {line} ({cause})"
            raise RecordError(_TOO_DEEP if "Excessive depth" in cause else cause) from error
        if self._is_too_deep(wrapper):
            raise RecordError(_TOO_DEEP)
        element = wrapper[0]
        if element.tag.startswith("{"):  # a default namespace, as in OAI-PMH's JATS
            for inner in element.iter(element.tag.partition("}")[0] + "}*"):
                inner.tag = local_name(inner)
        return element, unknown


def entities_in(text: str) -> Iterator[str]:
    return (match[0].decode() for match in _ANY_ENTITY.finditer(text.encode()))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _with_characters(content: bytes) -> tuple[bytes, set[str]]:
    """JATS takes its named characters, such as `&beta;`, from the sets that HTML has too."""
    unknown: set[str] = set()

    def replaced(match: re.Match[bytes]) -> bytes:
        if not match[1]:
            return match[0]
        if characters := html5.get(f"{match[1].decode()};"):
            return b"".join(b"&#%d;" % ord(character) for character in characters)
        unknown.add(match[0].decode())
        return b"&amp;" + match[0][1:]

    if _ANY_ENTITY.search(content):
        content = _PARSED_ENTITY.sub(replaced, content)
    return content, unknown
