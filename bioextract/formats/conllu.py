"""CoNLL-U. `# newdoc` starts a document; before the first one, each sentence is a document."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from bioextract.document import ROOT, Arc, Document, Span, Syntax
from bioextract.formats.records import LocatedError, Record, checked, decode

Block = list[tuple[int, bytes]]  # one sentence's numbered lines


def read(path: Path, lines: Iterable[tuple[int, bytes]]) -> Iterator[Record]:
    for number, blocks in enumerate(_documents(lines), 1):
        name = f"{path.name.partition('.')[0]}-{number}"
        yield checked(partial(_document, blocks, path, name), path, blocks[0][0][0])


def _documents(lines: Iterable[tuple[int, bytes]]) -> Iterator[list[Block]]:
    blocks: list[Block] = []
    marked = False
    for filled, group in groupby(lines, key=lambda line: bool(line[1].strip())):
        if not filled:
            continue
        block = list(group)
        starts = any(line.startswith(b"# newdoc") for _, line in block)
        if blocks and (starts or not marked):
            yield blocks
            blocks = []
        marked |= starts
        if starts or not all(line.startswith(b"#") for _, line in block):
            blocks.append(block)
    if blocks:
        yield blocks


def _parse(block: Block, path: Path) -> conllu.TokenList:
    lines = [decode(line, path, number) for number, line in block]
    for (number, _), line in zip(block, lines, strict=True):
        if not line.startswith("#") and (columns := line.count("\t") + 1) != 10:
            raise LocatedError(path, number, f"expected 10 columns, found {columns}")
    try:
        return conllu.parse_token_and_metadata("\n".join(lines))
    except (ParseException, ValueError) as error:
        raise LocatedError(path, block[0][0], str(error)) from error


def _document(blocks: list[Block], path: Path, name: str) -> Document:
    parsed = [_parse(block, path) for block in blocks]
    comments = parsed[0].metadata
    own_id = comments.get("newdoc id") or (comments.get("sent_id") if len(parsed) == 1 else None)
    texts: list[str] = []
    sentences: list[Span] = []
    words: list[Span] = []
    tags: list[str] = []
    tree: list[Arc] = []
    for block, sentence in zip(blocks, parsed, strict=True):
        tokens = [token for token in sentence if isinstance(token["id"], int)]
        if not tokens:
            continue
        base, origin = len(words), sentences[-1][1] + 1 if sentences else 0
        for index, token in enumerate(tokens):
            head = token["head"]
            if token["id"] != index + 1 or not 0 <= (head or 0) <= len(tokens):
                cause = f"word {token['id']} is out of order, or its head is not in the sentence"
                raise LocatedError(path, block[0][0], cause)
            tags.append(token["xpos"] or token["upos"])
            if head is not None:
                tree.append(Arc(base + head - 1 if head else ROOT, base + index, token["deprel"]))
        text, spans = _place(tokens, sentence.metadata.get("text"))
        texts.append(text)
        sentences.append((origin, origin + len(text)))
        words += [(origin + start, origin + end) for start, end in spans]
    syntax = Syntax(tuple(words), tuple(tags), tuple(tree))
    return Document(own_id or name, " ".join(texts), tuple(sentences), syntax=syntax)


def _place(tokens: list[conllu.Token], text: str | None) -> tuple[str, list[Span]]:
    """The sentence's text and its words' offsets: `# text` if the words spell it, else rebuilt."""
    forms = [token["form"] for token in tokens]
    if text is not None and (spans := _align(forms, text)):
        return text, spans
    text, spans = "", []
    for form, token in zip(forms, tokens, strict=True):
        spans.append((len(text), len(text) + len(form)))
        text += form + ("" if (token["misc"] or {}).get("SpaceAfter") == "No" else " ")
    return text[: spans[-1][1]], spans


def _align(forms: list[str], text: str) -> list[Span]:
    spans, position = [], 0
    for form in forms:
        start = text.find(form, position)
        if start < 0 or text[position:start].strip():
            return []
        position = start + len(form)
        spans.append((start, position))
    return spans
