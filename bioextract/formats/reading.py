"""Choosing the reader for a file, a folder or stdin."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.formats import (
    biodrb,
    bionne,
    brat,
    brat_config,
    chemprot,
    conllu,
    document_files,
    genia,
    jsonl,
    pgr,
    pubtator,
    semeval,
    standoff,
)
from bioextract.formats.fields import NO_FIELDS, Fields
from bioextract.formats.records import (
    STDIN,
    Record,
    Rejected,
    first_line,
    numbered_lines,
    open_bytes,
    source_name,
)

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_JSONL = (".jsonl", ".ndjson", ".jsonlines")
_IN_FOLDERS = (*_JSONL, ".conllu", ".xml")
_ANNOTATIONS = (".a1", ".a2", ".ann", biodrb.SUFFIX)
_BY_DOCUMENT = {*standoff.SUFFIXES, *brat.SUFFIXES, biodrb.SUFFIX}
_BRAT_CONFIGS = (*brat_config.FILES, "tools.conf", "kb_shortcuts.conf")
_READ_ME = re.compile(r"read_?me|licen[cs]e", re.IGNORECASE)
_CONLLU_LINE = re.compile(rb"# ?(newdoc|sent_id|text|global)|1(-\d+)?(\t[^\t]*){9}$")
_RELATION_LINE = re.compile(rb".*\tArg[12]:\S+\s*\tArg[12]:")
_KNOWN = (
    "JSONL, standoff (.txt, .a1, .a2), brat (.txt, .ann), PubTator, CoNLL-U, GENIA term XML, "
    "and the files of BioDRB, ChemProt, DrugProt, PGR, SemEval-2010 Task 8 and English NEREL-BIO"
)


class _Visit:
    """What one call of `read` has met, since `dir/*` names each file of a document or a corpus."""

    def __init__(self, inputs: list[Path]) -> None:
        self._inputs = cache(lambda: {Path(os.path.abspath(path)) for path in inputs})
        self.types = cache(brat_config.find_types)
        self._resolve = cache(Path.resolve)  # of folders, which are few
        self._seen: set[tuple[Path, str]] = set()
        self._left: set[Path] = set()

    def is_first(self, path: Path) -> bool:
        key = self._resolve(path.parent), path.name
        first = key not in self._seen
        self._seen.add(key)
        return first

    def leave_to(self, tables: Iterable[Path]) -> None:
        """The texts of these NEREL-BIO tables are read with them, and not on their own."""
        self._left.update(bionne.text_folder(table).resolve() for table in tables)

    def is_left(self, txt: Path) -> bool:
        return self._resolve(txt.parent) in self._left

    def reaches(self, path: Path) -> bool:
        """Whether this file, given by its absolute path, is an input or lies in one."""
        return path.exists() and not self._inputs().isdisjoint((path, *path.parents))


@dataclass(frozen=True, slots=True)
class Source:
    """An input that can be read, or left out, whatever becomes of the others."""

    path: Path  # its main file
    name: PurePosixPath  # that file's path in the input folder, or its name if it was an input
    files: tuple[Path, ...]  # all whose bytes decide its records; none for stdin or a pipe
    reader: Callable[[], Iterator[Record]] = field(repr=False, compare=False)

    def records(self, allow_bare: bool = False) -> Iterator[Record]:
        for record in self.reader():
            if isinstance(record, Document) and record.bare and not allow_bare:
                cause = f"the annotations of {record.id} come without their text or their entities"
                yield Rejected(source_name(self.path), None, cause)
            else:
                yield record


def find_sources(
    paths: Iterable[Path],
    layers: Collection[str] = LAYERS,
    fields: Fields = NO_FIELDS,
    *,
    on_skip: Callable[[Path], None] = lambda path: None,
) -> list[Source]:
    """The inputs, in order. `on_skip` hears of each file in a folder that is in no known format."""
    paths = list(paths)
    visit = _Visit(paths)
    visit.leave_to(filter(None, map(bionne.entity_table, paths)))
    sources = []
    for path in paths:
        if path != STDIN and not path.exists():
            raise BioextractError(f"{path} does not exist")
        if path.name in _BRAT_CONFIGS and len(paths) > 1:
            continue
        for file in _in_folder(path, visit) if path.is_dir() else [path]:
            name = PurePosixPath(file.relative_to(path) if path.is_dir() else file.name)
            reader: Callable[[], Iterator[Record]] = partial(_read_file, file, layers)
            files: tuple[Path, ...] = (file,) if file.is_file() else ()
            if file == STDIN:
                name = PurePosixPath("stdin")
            elif file.suffix in _BY_DOCUMENT and not _is_corpus_file(file):
                own = document_files.files_of(file, visit.reaches)
                if visit.is_left(own.main) or not visit.is_first(own.main):
                    continue
                files, reader = (
                    own.existing(),
                    partial(document_files.read, own, layers, visit.types),
                )
            elif table := bionne.entity_table(file):
                if not visit.is_first(table):
                    continue
                reader = partial(bionne.read, table, layers)
            sources.append(Source(file, name, files, reader))
    return sources


def read(
    paths: Iterable[Path],
    layers: Collection[str] = LAYERS,
    allow_bare: bool = False,
    fields: Fields = NO_FIELDS,
) -> Iterator[Record]:
    """Every record of the inputs, in order. Annotations outside `layers` may be left unread."""
    for source in find_sources(paths, layers, fields):
        yield from source.records(allow_bare)


def read_strictly(
    paths: Iterable[Path], layers: Collection[str] = LAYERS, allow_bare: bool = False
) -> Iterator[Document]:
    """The documents of the inputs, for work that one bad record would falsify."""
    for record in read(paths, layers, allow_bare):
        if isinstance(record, Rejected):
            raise BioextractError(str(record))
        yield record


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix.lower()


def _in_folder(folder: Path, visit: _Visit) -> list[Path]:
    """Everything in a folder, and below it, that we know by its name or its first line."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
    tables = {table for path in files if (table := bionne.entity_table(path))}
    visit.leave_to(tables)
    chemprot_tables = set(filter(chemprot.is_abstracts_table, files))
    corpora = tables | chemprot_tables | set(filter(_is_corpus_file, files))
    wholes = corpora | {path for path in files if _suffix(path) in _IN_FOLDERS}
    beside_tables = {path.parent for path in chemprot_tables}
    beside_corpora = {path.parent for path in corpora}
    beside_corpora |= {
        p.parent for path in files for p in path.parents[:2] if p.name == biodrb.ANNOTATIONS
    }

    def is_read_me(path: Path) -> bool:
        named = path.parent in beside_corpora and _READ_ME.match(path.name)
        return path.suffix == ".txt" and bool(named or path.parent in beside_tables)

    texts = [p for p in files if p.suffix in _BY_DOCUMENT and p not in wholes and not is_read_me(p)]
    if not (wholes or texts):
        raise BioextractError(f"{folder} holds nothing to read; bioextract reads {_KNOWN}")
    return sorted([*wholes, *texts])


def _is_corpus_file(path: Path) -> bool:
    """Whether it is a file of PGR, SemEval or PubTator, which may have any name."""
    if not path.is_file() or _suffix(path) in (*_IN_FOLDERS, *_ANNOTATIONS):
        return False
    if _suffix(path) == ".pubtator":
        return True
    if _suffix(path) not in (".tsv", ".txt"):
        try:
            return bool(pubtator.PASSAGE.match(first_line(path)))
        except BioextractError:  # an unreadable file that nothing marks as ours
            return False
    if path.suffix == ".txt" and document_files.is_annotated(path):
        return False
    first = first_line(path)
    forms = (pgr.HEADER, semeval.SENTENCE, semeval.ANSWER, pubtator.PASSAGE)
    return any(form.match(first) for form in forms)


def _read_file(path: Path, layers: Collection[str]) -> Iterator[Record]:
    if _suffix(path) == ".xml":
        with open_bytes(path) as stream:
            if b"<set" not in stream.read(4096):
                raise _unknown(path)
        return genia.read(path)
    if chemprot.is_abstracts_table(path):
        return chemprot.read_corpus(path, layers)
    lines = numbered_lines(path)
    opening = list(islice((line for line in lines if line[1].strip()), 1))
    first = opening[0][1].strip() if opening else b""
    every_line = chain(opening, lines)
    if first.startswith(b"{") or _suffix(path) in _JSONL or not first:
        return jsonl.read(path, every_line, layers)
    if _suffix(path) == ".conllu" or _CONLLU_LINE.match(first):
        return conllu.read(path, every_line)
    if _suffix(path) == ".pubtator" or pubtator.PASSAGE.match(first):
        return pubtator.read(path, every_line, layers)
    if pgr.HEADER.match(first):
        return pgr.read(path, every_line, layers)
    if semeval.SENTENCE.match(first):
        return semeval.read(path, every_line, layers)
    if semeval.ANSWER.match(first):
        return semeval.read_answers(path, every_line)
    if _RELATION_LINE.match(first):
        return chemprot.read_relations(path, every_line)
    if path == STDIN:  # JSONL whose first line is bad
        return jsonl.read(path, every_line, layers)
    raise _unknown(path)


def _unknown(path: Path) -> BioextractError:
    return BioextractError(f"{source_name(path)} is in no known format; bioextract reads {_KNOWN}")
