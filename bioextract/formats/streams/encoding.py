"""Turning any encoding that we can tell into UTF-8. Bytes that fit none are left for the reader
to find, so that they cost one record and not the file."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import chain

from bioextract.formats.streams.compression import CHUNK_BYTES, DamagedError, at_least

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_XML_START = b"<?xml"
_DECLARED = re.compile(rb"<\?xml[^>]{0,60}encoding=[\"']([\w.-]{1,40})")
# Editors leave these declarations as they are when they save in UTF-8, so the bytes decide.
_WESTERN = ("iso8859-1", "cp1252", "ascii")
_NON_ASCII = re.compile(rb"[\x80-\xff]+")
_HIGH_BYTES = bytes(range(0x80, 0x100))
# Undefined bytes, a stray byte-order mark, or a word in another alphabet, such as Windows-1251's.
_NOT_WESTERN = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|\xff\xfe|\xfe\xff|[\xc0-\xff]{3}")


def as_utf8(chunks: Iterator[bytes], warn: Callable[[str], None] | None) -> Iterator[bytes]:
    """Windows-1252 is only ever a guess, so it is tried only where a warning can be given."""
    head = at_least(4, chunks)
    if _XML_START.startswith(head[: len(_XML_START)]):
        head = at_least(120, chunks, head)
    chunks = filter(None, chain([head], chunks))
    declared = _declared(head)
    if declared in _WESTERN:
        yield from _from_windows(chunks, lambda message: None)
    elif encoding := _wide_encoding(head) or declared:
        yield from _transcoded(chunks, encoding)
    else:
        yield from _from_windows(chunks, warn) if warn else chunks


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 and UTF-32: in Latin, Greek and Cyrillic, a character's high bytes are below 9."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    head = head[:256]
    if len(head) < 4:
        return None
    for order, low, high in (("le", 0, 1), ("be", -1, -2)):
        for width in (4, 2):
            lows, highs = head[low % width :: width], head[high % width :: width]
            is_small = 10 * sum(byte < 9 for byte in highs) > 7 * len(highs)
            has_room = width == 2 or not any(head[1 + (order == "le") :: 4])
            if is_small and has_room and 10 * lows.count(0) < len(lows):
                return f"utf-{8 * width}-{order}"
    return None


def _declared(head: bytes) -> str | None:
    """The encoding that XML declares, unless that is Unicode, which the bytes tell better."""
    if not (match := _DECLARED.match(head)):
        return None
    try:
        name = codecs.lookup(match[1].decode()).name
        is_readable = match[0].decode(name) == match[0].decode("ascii")
    except (LookupError, ValueError):
        return None
    is_escaping = name in ("idna", "punycode") or "escape" in name
    return name if is_readable and not is_escaping and not name.startswith("utf") else None


def _transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")
    for chunk in chain(chunks, [b""]):
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError as error:
            cause = f"it is not valid {encoding.upper()} ({error.reason}); save it again as UTF-8"
            raise DamagedError(cause) from error
        if text:
            yield text.encode(errors="surrogatepass")


def _from_windows(chunks: Iterator[bytes], warn: Callable[[str], None]) -> Iterator[bytes]:
    """Each run of non-ASCII bytes is a vote. Once UTF-8 has drawn level, the file is UTF-8, and
    a later bad byte is damage. The outcome does not depend on where the chunks are cut."""
    lead, is_utf8, has_warned, line = 0, False, False, 1

    def converted(run: re.Match[bytes]) -> bytes:
        nonlocal lead, is_utf8, has_warned
        if is_utf8:
            return run[0]
        if run[0].decode(errors="ignore").encode() == run[0]:
            lead -= 1
            is_utf8 = lead <= 0
            return run[0]
        if _NOT_WESTERN.search(run[0]):
            return run[0]
        lead += 1
        text = run[0].decode("cp1252")
        if not has_warned:
            has_warned, place = True, line + run.string.count(b"\n", 0, run.start())
            warn(
                f"is not UTF-8, and was read as Windows-1252, which gives {text[:10]!r} in line "
                f"{place}; if that is wrong, save it as UTF-8"
            )
        return text.encode()

    held = b""
    for chunk in chunks:
        data = held + chunk
        whole = data if len(held) > CHUNK_BYTES else data.rstrip(_HIGH_BYTES)
        held = data[len(whole) :]
        if whole:
            yield whole if whole.isascii() else _NON_ASCII.sub(converted, whole)
        line += whole.count(b"\n")
        if is_utf8:
            yield from filter(None, chain([held], chunks))
            return
    if held:
        yield _NON_ASCII.sub(converted, held)
