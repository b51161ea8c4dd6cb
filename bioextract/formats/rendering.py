"""A document as the bytes of an output format, and what the format cannot hold of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bioextract.document import Document
from bioextract.formats import (
    bioc_json_writer,
    bioc_xml_writer,
    biodrb_writer,
    brat,
    brat_config,
    chemprot_writer,
    conllu_writer,
    jsonl_writer,
    losses,
    pubtator_writer,
    standoff,
    standoff_discourse,
    table_writer,
)


@dataclass(frozen=True, slots=True)
class Frame:
    """What surrounds the documents in a file that holds many."""

    opening: bytes = b""
    separator: bytes = b""
    closing: bytes = b""


@dataclass(frozen=True, slots=True)
class Rendered:
    id: str
    files: dict[str, bytes]  # by suffix, which may follow a subfolder and a slash
    counts: dict[str, int]  # the document itself, and the items of each layer that it has
    losses: tuple[str, ...] = ()  # what the format could not hold
    declarations: frozenset[brat_config.Declaration] = frozenset()  # for brat's annotation.conf
    warnings: tuple[str, ...] = ()  # the document's own


def frames(output_format: str, keep: Sequence[str] = ()) -> dict[str, Frame]:
    """By the keys of `Rendered.files`, in the order in which finished files should appear."""
    chosen = _FORMATS[output_format]
    return {key: Frame(*(part.encode() for part in chosen.frame(keep))) for key in chosen.keys}


def render(document: Document, output_format: str, keep: Sequence[str] = ()) -> Rendered:
    """`keep` names the user's own fields in `document.meta`, which a table gives columns to."""
    chosen = _FORMATS[output_format]
    layers = {name: getattr(document, name) for name in losses.LAYERS}
    counts = {name: len(items) for name, items in layers.items() if items is not None}
    counts["deleted" if document.deleted else "documents"] = 1
    if document.cut_short:
        counts["cut_short"] = 1
    if document.deleted and chosen.holds is not None:
        return Rendered(document.id, {}, counts, (losses.DELETED,), warnings=document.warnings)
    texts, own_losses, declarations = chosen.write(document, keep)
    lost = [] if chosen.holds is None else list(losses.beyond(chosen.holds, document))
    lost += [name for name, is_lost in own_losses.items() if is_lost]
    files = {key: text.encode() if isinstance(text, str) else text for key, text in texts.items()}
    names = tuple(dict.fromkeys(lost))
    return Rendered(document.id, files, counts, names, declarations, document.warnings)


class _Written(NamedTuple):
    texts: Mapping[str, str | bytes]
    lost: Mapping[str, object]  # true where the document meets a limit of this format's own
    declarations: frozenset[brat_config.Declaration] = frozenset()


class _Format(NamedTuple):
    keys: tuple[str, ...]  # none if each document has files of its own
    write: Callable[[Document, Sequence[str]], _Written]
    holds: Collection[str] | None  # or reports by itself, of what `losses` names; None for all
    frame: Callable[[Sequence[str]], tuple[str, ...]] = lambda keep: ()


def _one_file(
    key: str,
    write: Callable[[Document], tuple[str | bytes, Mapping[str, object]]],
    holds: Collection[str] | None,
    frame: tuple[str, ...] = (),
) -> _Format:
    def written(document: Document, keep: Sequence[str]) -> _Written:
        text, lost = write(document)
        return _Written({key: text}, lost)

    return _Format((key,), written, holds, lambda keep: frame)


def _table(key: str, dialect: table_writer.Dialect) -> _Format:
    def written(document: Document, keep: Sequence[str]) -> _Written:
        text, lost = table_writer.render(dialect, document, keep)
        return _Written({key: text}, lost)

    header = partial(table_writer.header, dialect)
    return _Format((key,), written, table_writer.HOLDS, lambda keep: (header(keep),))


def _conllu(document: Document) -> tuple[str, Mapping[str, object]]:
    return conllu_writer.render(document), conllu_writer.losses(document)


def _standoff(document: Document, keep: Sequence[str]) -> _Written:
    return _Written(standoff.render(document), standoff_discourse.losses(document))


def _brat(document: Document, keep: Sequence[str]) -> _Written:
    texts, declarations = brat.render(document)
    lost = brat.losses(document) | standoff_discourse.losses(document)
    return _Written(texts, lost, declarations)


def _biodrb(document: Document, keep: Sequence[str]) -> _Written:
    return _Written(biodrb_writer.render(document), biodrb_writer.losses(document))


def _chemprot_tables(document: Document, keep: Sequence[str]) -> _Written:
    return _Written(*chemprot_writer.render_tables(document))


_CURATED = (losses.CONCEPT_IDS, losses.CONCEPT_NAMES, losses.REMARKS)
_IN_STANDOFF = (*losses.LAYERS, *_CURATED, losses.EQUIVALENCES, losses.SPECULATION, losses.ROLES)
_IN_BIOC = (
    *losses.LAYERS,
    losses.CONCEPT_RELATIONS,
    losses.METADATA,
    losses.CUT_SHORT,
    losses.SCORES,
    losses.SPECULATION,
    losses.CONCEPT_IDS,
    losses.ROLES,
)
_FORMATS = {
    "jsonl": _one_file(".jsonl", lambda document: (jsonl_writer.render(document), {}), None),
    "conllu": _one_file(".conllu", _conllu, [losses.SYNTAX]),
    "standoff": _Format((), _standoff, _IN_STANDOFF),
    "brat": _Format((), _brat, _IN_STANDOFF),
    "biodrb": _Format((), _biodrb, [losses.DISCOURSE, *_CURATED]),
    "bioc-xml": _one_file(".xml", bioc_xml_writer.render, _IN_BIOC, bioc_xml_writer.FRAME),
    "bioc-json": _one_file(".json", bioc_json_writer.render, _IN_BIOC, bioc_json_writer.FRAME),
    "pubtator": _one_file(".pubtator", pubtator_writer.render, pubtator_writer.HOLDS),
    "chemprot": _one_file(".tsv", chemprot_writer.render_predictions, [losses.RELATIONS]),
    "chemprot-tables": _Format(
        chemprot_writer.TABLES, _chemprot_tables, [losses.ENTITIES, losses.RELATIONS]
    ),
    "tsv": _table(".tsv", table_writer.TSV),
    "csv": _table(".csv", table_writer.CSV),
}
