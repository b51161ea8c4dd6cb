"""BioNLP standoff: ID.txt, ID.a1 (the entities) and ID.a2 (events and relations)."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from bioextract.document import Document
from bioextract.formats import brat_config, standoff_discourse
from bioextract.formats.records import (
    Record,
    checked,
    decode,
    mention_text,
    numbered_lines,
    read_text,
    unspaced,
    whole_lines,
)
from bioextract.formats.standoff_lines import Annotations, Line
from bioextract.formats.standoff_writer import Dialect, render_lines

SUFFIXES = (".txt", ".a1", ".a2")
_DIALECT = Dialect(
    id_pattern=r"[\w.-]+",
    flag_prefix="M",
    label=lambda label: brat_config.unreserved(unspaced(label)),
    value=unspaced,
    entry=unspaced,
    quote=lambda text, parts: (parts, mention_text(text, parts)),
)


def read(txt: Path, layers: Collection[str]) -> Record:
    """The document of this text, which may be missing. Each file is opened only for its layers."""
    has_claims, has_discourse = bool({"relations", "events"} & {*layers}), "discourse" in layers
    wanted = [".a1"] * ("entities" in layers) + [".a2"] * (has_claims or has_discourse)
    present = [path for path in map(txt.with_suffix, wanted) if path.exists()]
    build = partial(_document, txt, present, has_claims, has_discourse)
    return checked(build, present[-1] if present else txt)


def _document(txt: Path, files: list[Path], has_claims: bool, has_discourse: bool) -> Document:
    text = read_text(txt) if txt.exists() else None
    found = Annotations(brat_config.reserved_again)
    discourse: list[Line] = []
    for path in files:
        block = whole_lines(path, numbered_lines(path))
        lines = [Line(path, n, decode(data, path, n)) for n, data in block]
        if path.suffix == ".a2":
            discourse, lines = standoff_discourse.split(lines)
        for line in lines if has_claims or path.suffix == ".a1" else ():
            found.add(line)
    given = {name: span for name, span in found.spans.items() if span.line.path.suffix == ".a1"}
    if text is not None:
        for span in given.values():
            span.check(text)
    document = found.resolve(unquote(txt.stem), text or "", lambda span: span.id in given)
    has_a1, has_a2 = (any(path.suffix == end for path in files) for end in (".a1", ".a2"))
    has_a2 &= has_claims
    document = replace(
        document,
        entities=document.entities if has_a1 or document.entities else None,
        relations=document.relations or None,
        events=document.events or (() if has_a2 and not document.relations else None),
        bare=text is None or (has_a2 and not has_a1 and _refers_elsewhere(found)),
    )
    if has_discourse and discourse:
        return standoff_discourse.annotate(document, discourse)
    return document


def _refers_elsewhere(found: Annotations) -> bool:
    references = {arg.ref for event in found.events for arg in event.args}
    references |= {end.ref for _, _, head, tail in found.relations for end in (head, tail)}
    return not references <= {*found.spans, *(event.id for event in found.events)}


def render(document: Document) -> dict[str, str]:
    """The content of the document's files, by suffix."""
    a1, a2 = render_lines(document, _DIALECT)
    return {
        ".txt": document.text,
        ".a1": a1,
        ".a2": a2 + standoff_discourse.render(document, a1 + a2),
    }
