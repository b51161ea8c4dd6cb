"""The sources that files, folders and stdin hold, and their records."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePosixPath

from bioextract.document import LAYERS, Document
from bioextract.errors import BioextractError
from bioextract.formats import bionne, brat_config, chemprot, contents, document_files, folders
from bioextract.formats.fields import NO_FIELDS, Fields
from bioextract.formats.records import STDIN, Record, Rejected

Reader = Callable[[bool], Iterator[Record]]  # given whether annotations may lack their text


@dataclass(frozen=True, slots=True)
class Source:
    """An input that can be read, or left out, whatever becomes of the others."""

    path: Path  # its main file
    name: PurePosixPath  # that file's path in the input folder, or its name if it was an input
    files: tuple[Path, ...]  # all whose bytes decide its records; none for stdin or a pipe
    reader: Reader = field(repr=False, compare=False)

    def records(self, allow_bare: bool = False) -> Iterator[Record]:
        return self.reader(allow_bare)


def find_sources(
    paths: Iterable[Path],
    layers: Collection[str] = LAYERS,
    fields: Fields = NO_FIELDS,
    *,
    on_skip: Callable[[Path], None] = lambda path: None,
) -> list[Source]:
    """The inputs, in order. `on_skip` hears of each file in a folder that is in no known format."""
    paths = list(paths)
    files: list[tuple[Path, PurePosixPath]] = []
    for path in paths:
        if path == STDIN:
            files.append((path, PurePosixPath("stdin")))
        elif not path.exists():
            raise BioextractError(f"{path} does not exist")
        elif path.is_dir():
            inside = folders.files_to_read(path, fields, on_skip)
            files += [(file, PurePosixPath(file.relative_to(path))) for file in inside]
        elif path.name not in folders.BRAT_CONFIGS or len(paths) == 1:
            files.append((path, PurePosixPath(path.name)))
    listing = _Listing(paths, [file for file, _ in files], layers, fields)
    return [source for file, name in files if (source := listing.source(file, name))]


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


class _Listing:
    """What has been met so far, since `dir/*` names each file of a document or a corpus."""

    def __init__(
        self, inputs: list[Path], files: list[Path], layers: Collection[str], fields: Fields
    ) -> None:
        self._layers, self._fields = layers, fields
        self._inputs = {Path(os.path.abspath(path)) for path in inputs}
        self._resolve = cache(Path.resolve)  # of folders, which are few
        self._conf = cache(brat_config.find_conf)
        self._types = cache(brat_config.find_types)
        self._seen: set[tuple[Path, str]] = set()
        self._nerel = set(filter(bionne.is_table, files))
        self._nerel_texts = {bionne.text_folder(table).resolve() for table in self._nerel}
        self._chemprot = set(filter(chemprot.is_abstracts_table, files))
        self._with_chemprot = {p for table in self._chemprot for p in chemprot.side_tables(table)}

    def source(self, path: Path, name: PurePosixPath) -> Source | None:
        """None for a file that is read as part of another source."""
        if path in self._chemprot:
            files = (path, *chemprot.layer_tables(path, self._layers).values())
            return self._corpus(path, name, files, "ChemProt", chemprot.read_corpus)
        if path in self._nerel:
            return self._nerel_source(path, name)
        is_file = path != STDIN and path.is_file()
        if path in self._with_chemprot or (
            path.suffix == ".txt" and self._resolve(path.parent) in self._nerel_texts
        ):
            return None
        if is_file and document_files.is_one(path):
            return self._document(path, name)
        if path.suffix == ".txt" and not self._is_first(path):
            return None
        reader = partial(contents.read, path, self._layers, self._fields)
        return Source(path, name, (path,) if is_file else (), reader)

    def _is_first(self, path: Path) -> bool:
        key = self._resolve(path.parent), path.name
        is_first = key not in self._seen
        self._seen.add(key)
        return is_first

    def _is_input(self, path: Path) -> bool:
        """Whether this file, given by its absolute path, is an input or lies in one."""
        return path.exists() and not self._inputs.isdisjoint((path, *path.parents))

    def _document(self, path: Path, name: PurePosixPath) -> Source | None:
        own = document_files.files_of(path, self._is_input)
        if self._resolve(own.main.parent) in self._nerel_texts or not self._is_first(own.main):
            return None
        files = own.existing()
        if any(file.suffix == ".ann" for file in files) and (conf := self._conf(own.main.parent)):
            files += (conf,)
        if own.main in files and own.main.parent == path.parent:
            path, name = own.main, name.with_name(own.main.name)

        def reader(allow_bare: bool) -> Iterator[Record]:
            records = document_files.read(own, self._layers, self._types, allow_bare)
            return contents.warned(records, contents.unused(self._fields, "standoff"))

        return Source(path, name, files, reader)

    def _nerel_source(self, path: Path, name: PurePosixPath) -> Source | None:
        try:
            table = bionne.entity_table(path) or path
        except BioextractError as error:
            return Source(path, name, (path,), partial(_raise, error))
        if not self._is_first(table):
            return None
        files = bionne.files(table)
        return self._corpus(table, name.with_name(table.name), files, "NEREL-BIO", bionne.read)

    def _corpus(
        self,
        path: Path,
        name: PurePosixPath,
        files: tuple[Path, ...],
        layout: str,
        read_tables: Callable[[Path, Collection[str]], Iterator[Record]],
    ) -> Source:
        def reader(allow_bare: bool) -> Iterator[Record]:
            warnings = contents.unused(self._fields, layout)
            return contents.warned(read_tables(path, self._layers), warnings)

        return Source(path, name, files, reader)


def _raise(error: BioextractError, allow_bare: bool) -> Iterator[Record]:
    raise error
