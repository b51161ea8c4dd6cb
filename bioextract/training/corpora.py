"""Reading a recipe's corpora, without the labels that would leak into a reported split."""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from bioextract.document import LAYERS, Document, Event, inner_first
from bioextract.errors import BioextractError
from bioextract.formats.reading import read_strictly
from bioextract.schemas import in_schema
from bioextract.training.recipe import Corpus, Recipe, Split


@dataclass(frozen=True)
class LoadedCorpus:
    corpus: Corpus
    train: list[tuple[Document, frozenset[str]]]  # each with the layers that it may supervise
    dev: list[Document]
    dropped: int  # documents left out altogether
    thinned: int  # documents that lost only some of their layers

    @property
    def documents(self) -> int:
        return len({document.id for document, _ in self.train})


def read_split(split: Split, data: Path, layers: Collection[str] = LAYERS) -> list[Document]:
    documents = list(read_strictly([data / path for path in split.paths], layers))
    names = [document.id for document in documents]
    renamed = [name.removeprefix("PMID-") for name in names]  # as the 2011 tasks name their files
    if split.pmids:
        rows = _rows(data / split.pmids)
        if all(len(row) == 2 for row in rows):
            pmids = {row[0]: row[1] for row in rows}
            renamed = [pmids.get(name.rpartition(":")[2], name) for name in names]
        elif len(rows) == len(documents):
            renamed = [row[0] for row in rows]
        else:
            raise BioextractError(f"{split.pmids} has {len(rows)} ids for {len(names)} documents")
    documents = [replace(d, id=name) for d, name in zip(documents, renamed, strict=True)]
    if split.only is not None:
        wanted = _ids(data / split.only)
        documents = [d for d, name in zip(documents, names, strict=True) if {name, d.id} & wanted]
    return documents[split.skip :][: split.take]


def _ids(path: Path) -> set[str]:
    if path.suffix == ".txt":
        return {row[0] for row in _rows(path)}
    return {document.id for document in read_strictly([path], ())}


def paper_of(document: Document) -> str:
    """A corpus numbers the documents from one paper after a #, or names their language."""
    return re.sub(r"(?<=\d)_[a-z]{2}$", "", document.id.partition("#")[0])


def _rows(path: Path) -> list[list[str]]:
    try:
        return [line.split() for line in path.read_text("utf-8").splitlines() if line.strip()]
    except OSError as error:
        raise BioextractError(f"cannot read {path}: {error.strerror}") from error


def load_corpora(recipe: Recipe, data: Path) -> list[LoadedCorpus]:
    """A document in any dev, test or held-out split is never trained on for that split's layers."""
    barred: dict[str, set[str]] = defaultdict(set)

    def bar(documents: list[Document], layers: list[str]) -> None:
        for document in documents:
            barred[paper_of(document)].update(layers)

    splits = [_train_and_dev(corpus, data) for corpus in recipe.corpus]
    for corpus, (_, dev) in zip(recipe.corpus, splits, strict=True):
        bar(dev + (read_split(corpus.test, data, ()) if corpus.test else []), corpus.layers)
    for held in recipe.held_out:
        bar(read_split(held.split, data, ()), held.layers)

    loaded = []
    for corpus, (train, dev) in zip(recipe.corpus, splits, strict=True):
        allowed = [(d, frozenset(corpus.layers) - barred[paper_of(d)]) for d in train]
        kept = [(document, layers) for document, layers in allowed if layers]
        if not kept:
            raise BioextractError(f"the corpus {corpus.name} has no document left to train on")
        dropped = len({d.id for d, layers in allowed if not layers})
        thinned = len({d.id for d, layers in kept if len(layers) < len(set(corpus.layers))})
        loaded.append(LoadedCorpus(corpus, kept, dev, dropped, thinned))
    return loaded


def _train_and_dev(corpus: Corpus, data: Path) -> tuple[list[Document], list[Document]]:
    def labelled(split: Split) -> list[Document]:
        return [_relabel(document, corpus) for document in read_split(split, data)]

    def in_dev(document: Document) -> bool:
        return zlib.crc32(paper_of(document).encode()) % 1000 < 1000 * corpus.dev_share

    train = labelled(corpus.train)
    if corpus.dev:
        return train, labelled(corpus.dev)
    return [d for d in train if not in_dev(d)], [d for d in train if in_dev(d)]


def _relabel(document: Document, corpus: Corpus) -> Document:
    """The document in its schema's labels, less those in `without` and what refers to them."""
    if corpus.schema:
        document = in_schema(document, corpus.schema)
    if not (corpus.without or corpus.types):
        return document
    gone = {e.id for e in document.entities or () if e.type in corpus.without}
    if corpus.types:
        gone |= {e.id for e in document.entities or () if e.given and e.type not in corpus.types}
    for event in inner_first(document.events or ()):
        if event.type in corpus.without or any(arg.ref in gone for arg in event.args):
            gone.add(event.id)
    for relation in document.relations or ():
        if relation.type in corpus.without or {relation.head, relation.tail} & gone:
            gone.add(relation.id)

    def pruned(event: Event) -> Event:
        args = (arg for arg in event.args if f"{event.type}:{arg.base_role}" not in corpus.without)
        return replace(event, args=tuple(args))

    return replace(
        document,
        entities=document.entities and tuple(e for e in document.entities if e.id not in gone),
        relations=document.relations and tuple(r for r in document.relations if r.id not in gone),
        events=document.events and tuple(pruned(e) for e in document.events if e.id not in gone),
    )
