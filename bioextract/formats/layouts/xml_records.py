"""Which elements of a file of XML are its records."""

import re
from collections.abc import Iterator

from bioextract.formats.abstracts import BODY_FIELDS
from bioextract.formats.fields import Fields, folded
from bioextract.formats.layouts import medline
from bioextract.formats.streams.cursor import LOOK_AHEAD_BYTES, Cursor

_PLAIN = "article document record result row doc item entry paper".split()
RECORDS = frozenset((*medline.CITATIONS, *medline.DELETIONS, *_PLAIN, *map(str.title, _PLAIN)))

# MEDLINE, JATS, BioC and GENIA
_KNOWN_LAYOUT = re.compile(
    rb"<(?:PubmedArticle|PubmedBook|MedlineCitation|BookDocument|DeleteCitation)"
    rb"|<(?:front|passage|articleinfo)[\s>]"
)
_LONGEST_MARK = 20
_TAG = re.compile(
    rb"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<(/?)([^\s<>/!?]++)([^<>]*+)>"
)
_NAME = re.compile(r"[\w:.-]{1,40}")
_DEEPEST = 20


def record_names(cursor: Cursor, fields: Fields) -> frozenset[str]:
    """In a layout of the user's own, it is the element around the first text. Nothing is taken."""
    if _is_known_layout(cursor):
        return RECORDS
    texts = {folded(re.split("[./]", name)[0]) for name in fields.text} or {*BODY_FIELDS}
    wanted = texts | {folded(fields.id)} if fields.id else texts
    around: dict[str, list[str]] = {}
    for *outer, name in _paths(bytes(cursor.data[:LOOK_AHEAD_BYTES])):
        if (key := folded(name.rpartition(":")[2])) in wanted:
            around.setdefault(key, outer)
    if texts.isdisjoint(around):
        return RECORDS
    if "abstract" in around and not fields.text:  # a `text` or a `content` may be anyone's
        around = {"abstract": around["abstract"]}
    outer = min(around.values(), key=len)
    usual = [name for name in outer[outer[:1] in (["result"], ["Result"]) :] if name in RECORDS]
    return RECORDS.difference(outer).union(filter(_NAME.fullmatch, usual[-1:] or outer[-1:]))


def _is_known_layout(cursor: Cursor) -> bool:
    position = 0
    while not _KNOWN_LAYOUT.search(cursor.data, position, LOOK_AHEAD_BYTES):
        position = max(0, len(cursor.data) - _LONGEST_MARK)
        if len(cursor.data) >= LOOK_AHEAD_BYTES or not cursor.look_further():
            return False
    return True


def _paths(data: bytes) -> Iterator[list[str]]:
    """For each start tag, the names from the outermost element to its own."""
    stack: list[str] = []
    for is_end, raw_name, rest in _TAG.findall(data):
        if is_end:
            del stack[-1:]
        elif raw_name:
            stack.append(raw_name.decode(errors="replace"))
            if len(stack) <= _DEEPEST:
                yield [*stack]
            if rest.endswith(b"/"):
                stack.pop()
