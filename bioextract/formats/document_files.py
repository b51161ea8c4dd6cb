"""A document that is kept in files of its own: a text, and the annotations beside it."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.formats import biodrb, brat, standoff
from bioextract.formats.brat_config import Types
from bioextract.formats.records import Record, first_line

ANNOTATIONS = (".a1", ".a2", ".ann", biodrb.SUFFIX)
SUFFIXES = (".txt", *ANNOTATIONS)


class DocumentFiles(NamedTuple):
    main: Path  # the text, which may be missing, or else BioDRB's relations
    pipes: Path | None  # BioDRB's relations

    def existing(self) -> tuple[Path, ...]:
        beside = [self.main.with_suffix(end) for end in (".ann", ".a1", ".a2")]
        paths = [self.main, *(beside if self.main != self.pipes else ()), self.pipes]
        return tuple(path for path in dict.fromkeys(paths) if path and path.exists())


def is_annotated(txt: Path) -> bool:
    beside = [txt.with_suffix(end) for end in ANNOTATIONS]
    mirrored = biodrb.mirror(txt, biodrb.TEXTS, biodrb.ANNOTATIONS)
    return any(path.exists() for path in (*beside, mirrored) if path)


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
    try:
        return bool(biodrb.LINE.match(first_line(txt)))
    except BioextractError:  # raised again when it is read
        return False


def read(
    files: DocumentFiles, layers: Collection[str], types_in: Callable[[Path], Types]
) -> Iterator[Record]:
    """As in brat, a .ann wins over .a1 and .a2."""
    main, pipes = files
    record: Record
    if main == pipes:
        record = Document(unquote(main.stem), "", bare=True)
    elif main.with_suffix(".ann").exists():
        record = brat.read(main, layers, types_in(main.parent))
    else:
        record = standoff.read(main, layers)
    if pipes and "discourse" in layers and isinstance(record, Document):
        record = biodrb.annotate(record, pipes)
    yield record
