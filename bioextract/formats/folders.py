"""Which files of a folder are read."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from bioextract.errors import BioextractError
from bioextract.formats import biodrb, bionne, brat_config, chemprot, document_files
from bioextract.formats.contents import KNOWN
from bioextract.formats.detection import BY_SUFFIX, Format, detect
from bioextract.formats.fields import Fields
from bioextract.formats.records import opened, suffix, uncompressed, unreadable

BRAT_CONFIGS = (*brat_config.FILES, "tools.conf", "kb_shortcuts.conf")
_READ_ME = re.compile(r"read_?me|licen[cs]e", re.IGNORECASE)
_COMPANION = re.compile(
    r"(?i).*\.(md5|sha1|sha256|dtd|key)|(md5|sha\d*)sums?(\.txt)?|thumbs\.db|desktop\.ini|_SUCCESS"
    r"|dataset_(infos?|dict)\.json"
)
# A copy would double its records.
_LEFTOVER = re.compile(r".*(~|\.(bak|orig|tmp|part|partial|crdownload))")


def files_to_read(folder: Path, fields: Fields, on_skip: Callable[[Path], None]) -> list[Path]:
    """In order of their paths. Both a text and its annotations are listed."""
    files = [path for path in sorted(_walk(folder, set())) if not _is_companion(path)]
    tables = set(filter(chemprot.is_abstracts_table, files))
    beside = {table.parent for table in tables}
    files = [p for p in files if p.parent not in beside or not chemprot.is_side_file(p, tables)]
    holds_records = {p: True if p in tables else _holds_records(p, fields) for p in files}
    corpora = {
        path.parent for path in files if holds_records[path] and not _READ_ME.match(path.name)
    }
    corpora |= {
        p.parent for path in files for p in path.parents[:2] if p.name == biodrb.ANNOTATIONS
    }

    def is_read_me(path: Path) -> bool:
        is_a_text = path.suffix in document_files.SUFFIXES and path.parent not in corpora
        return bool(_READ_ME.match(path.name)) and not is_a_text and suffix(path) not in BY_SUFFIX

    files = [path for path in files if not is_read_me(path)]
    # Where nothing else is there, a table's own error says more than that it was skipped.
    chosen = [path for path in files if holds_records[path] is not None] or [
        path for path in files if suffix(path) in BY_SUFFIX and path.is_file()
    ]
    for path in sorted({*files} - {*chosen}):
        on_skip(path)
    if not chosen:
        raise BioextractError(f"{folder} holds nothing to read; bioextract reads {KNOWN}")
    return chosen


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """Links are followed, unless they lead to what is read anyway."""
    above = above | {folder.resolve()}
    try:
        entries = [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    except OSError as error:
        raise unreadable(folder, error.strerror) from error
    for entry in entries:
        path = folder / entry.name
        if not path.is_dir():
            yield path
        elif not entry.is_symlink() or not any(_overlap(path.resolve(), p) for p in above):
            yield from _walk(path, above)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _is_companion(path: Path) -> bool:
    return path.name in BRAT_CONFIGS or bool(_COMPANION.fullmatch(path.name))


def _holds_records(path: Path, fields: Fields) -> bool | None:
    """True for a file of records, False for a file of one document, and None for any other."""
    if not path.is_file() or _LEFTOVER.fullmatch(path.name):
        return None
    if document_files.is_one(path):
        return False
    if BY_SUFFIX.get(suffix(path)) not in (None, Format.TABLE) or bionne.is_table(path):
        return True
    with opened(path, lambda message: None) as cursor:
        kind, header, _ = detect(path, cursor, fields)
        is_named = suffix(path) in (".txt", *BY_SUFFIX)
        if cursor.fault and (is_named or uncompressed(path) != path or cursor.data):
            return True  # to raise when it is read
    if kind == Format.IDS:
        return None
    if suffix(path) == ".txt":
        return kind not in (Format.TEXT, Format.EMPTY)
    if kind in (Format.TEXT, Format.EMPTY, Format.UNKNOWN, Format.RELATIONS):
        is_bad_archive = kind == Format.UNKNOWN and is_named and uncompressed(path) != path
        return is_bad_archive or None
    return None if kind == Format.TABLE and not header else True
