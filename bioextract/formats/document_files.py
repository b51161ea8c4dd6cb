"""A document that is kept in files of its own: a text, and the annotations beside it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from bioextract.document import Document, Origin
from bioextract.formats import biodrb, brat, standoff
from bioextract.formats.brat_config import Types
from bioextract.formats.records import (
    Record,
    bare_fault,
    checked,
    file_content,
    first_line,
    rejected,
    source_name,
)

ANNOTATIONS = (".a1", ".a2", ".ann", biodrb.SUFFIX)
SUFFIXES = (".txt", *ANNOTATIONS)


class DocumentFiles(NamedTuple):
    main: Path  # the text, which may be missing, or else BioDRB's relations
    pipes: Path | None  # BioDRB's relations

    def existing(self) -> tuple[Path, ...]:
        beside = [self.main.with_suffix(end) for end in (".ann", ".a1", ".a2")]
        paths = [self.main, *(beside if self.main != self.pipes else ()), self.pipes]
        return tuple(path for path in dict.fromkeys(paths) if path and path.exists())


def is_one(path: Path) -> bool:
    """Whether it is a file of annotations, or a text that has some and so must keep its offsets."""
    if path.suffix != ".txt":
        return path.suffix in ANNOTATIONS
    beside = [path.with_suffix(end) for end in ANNOTATIONS]
    mirrored = biodrb.mirror(path, biodrb.TEXTS, biodrb.ANNOTATIONS)
    if mirrored:
        beside += [mirrored, mirrored.with_suffix(biodrb.SUFFIX)]
    return any(map(Path.exists, beside)) or bool(biodrb.text_of(path)) or _holds_pipes(path)


def files_of(path: Path, is_input: Callable[[Path], bool]) -> DocumentFiles:
    """The document that this text or file of annotations belongs to."""
    if path.suffix in (".txt", biodrb.SUFFIX) and (raw := biodrb.text_of(path)):
        return DocumentFiles(raw, path)
    txt, beside = path.with_suffix(".txt"), path.with_suffix(biodrb.SUFFIX)
    if mirrored := biodrb.mirror(txt, biodrb.TEXTS, biodrb.ANNOTATIONS):
        for pipes in filter(is_input, (mirrored, mirrored.with_suffix(biodrb.SUFFIX))):
            return DocumentFiles(txt, pipes)
    if beside.exists():
        return DocumentFiles(txt, beside)
    return DocumentFiles(txt, txt if path == txt and _holds_pipes(txt) else None)


def _holds_pipes(txt: Path) -> bool:
    return bool(biodrb.LINE.match(first_line(txt)))


def read(
    files: DocumentFiles,
    layers: Collection[str],
    types_in: Callable[[Path], Types],
    allow_bare: bool,
) -> Iterator[Record]:
    """As in brat, a .ann wins over .a1 and .a2."""
    main, pipes = files
    record: Record
    if main == pipes:
        record = checked(lambda: Document(unquote(main.stem), "", bare=True), main)
    elif main.with_suffix(".ann").exists():
        record = brat.read(main, layers, types_in(main.parent))
    else:
        record = standoff.read(main, layers)
    if pipes and "discourse" in layers and isinstance(record, Document):
        record = biodrb.annotate(record, pipes)
    if not isinstance(record, Document):
        yield record
    elif (fault := bare_fault(record)) and not allow_bare:
        annotations = files.existing()[-1]
        yield rejected(annotations, None, fault, file_content(annotations))
    else:
        yield replace(record, origin=Origin(source_name(files.existing()[0]), None))
