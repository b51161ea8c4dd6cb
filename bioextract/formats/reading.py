"""Choosing the reader for a file, a folder or stdin."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.formats import (
    bionne,
    chemprot,
    conllu,
    genia,
    jsonl,
    pgr,
    pubtator,
    semeval,
    standoff,
)
from bioextract.formats.records import (
    STDIN,
    Record,
    Rejected,
    numbered_lines,
    open_bytes,
    source_name,
)

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_JSONL = (".jsonl", ".ndjson", ".jsonlines")
_IN_FOLDERS = (*_JSONL, ".conllu", ".xml")
_CONLLU_LINE = re.compile(rb"# ?(newdoc|sent_id|text|global)|1(-\d+)?(\t[^\t]*){9}$")
_RELATION_LINE = re.compile(rb".*\tArg[12]:\S+\s*\tArg[12]:")
_KNOWN = (
    "JSONL, standoff (.txt, .a1, .a2), CoNLL-U, GENIA term XML, "
    "and the files of ChemProt, DrugProt, PGR and SemEval-2010 Task 8"
)


def read(
    paths: Iterable[Path], layers: Collection[str] = LAYERS, allow_bare: bool = False
) -> Iterator[Record]:
    """Every record of the inputs, in order. Annotations outside `layers` may be left unread."""
    seen: set[Path] = set()  # `dir/*` names each standoff document three times
    for path in paths:
        if path != STDIN and not path.exists():
            raise BioextractError(f"{path} does not exist")
        if path.suffix in standoff.SUFFIXES:
            if path.with_suffix("") in seen:
                continue
            seen.add(path.with_suffix(""))
        for record in (_read_folder if path.is_dir() else _read_file)(path, layers):
            if isinstance(record, Document) and record.bare and not allow_bare:
                cause = f"the annotations of {record.id} come without their text or their entities"
                yield Rejected(source_name(path), None, cause)
            else:
                yield record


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


def _read_folder(folder: Path, layers: Collection[str]) -> Iterator[Record]:
    """Everything in a folder, and below it, that has a name that we know."""
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
    tables = [path for path in files if chemprot.is_abstracts_table(path)]
    if mentions := list(filter(bionne.is_entity_table, files)):
        for path in mentions:
            yield from bionne.read(path, layers)
        return
    others = [path for path in files if _suffix(path) in _IN_FOLDERS]
    # A text file beside a corpus's tables is its read-me, not a document.
    described = {path.parent for path in tables}
    texts = [p for p in files if p.suffix in standoff.SUFFIXES and p.parent not in described]
    corpora = set(filter(_is_by_sentence, files))
    others += corpora
    texts = [path for path in texts if path not in corpora]
    if not (tables or others or texts):
        raise BioextractError(f"{folder} holds nothing to read; bioextract reads {_KNOWN}")
    for path in sorted(tables + others):
        yield from _read_file(path, layers)
    yield from standoff.read(texts, layers)


def _is_by_sentence(path: Path) -> bool:
    """Whether it is a file of PGR or SemEval, which are named like any table or text."""
    if _suffix(path) not in (".tsv", ".txt") or not path.is_file():
        return False
    with open_bytes(path) as stream:
        first = stream.read(4096).removeprefix(codecs.BOM_UTF8).strip().partition(b"\n")[0].strip()
    return any(
        form.match(first) for form in (pgr.HEADER, semeval.SENTENCE, semeval.ANSWER, pubtator.TITLE)
    )


def _read_file(path: Path, layers: Collection[str]) -> Iterator[Record]:
    if path.suffix in standoff.SUFFIXES and not _is_by_sentence(path):
        return standoff.read([path], layers)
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
    if pubtator.TITLE.match(first):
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
