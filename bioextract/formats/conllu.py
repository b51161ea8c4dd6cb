"""Reading CoNLL-U. `# newdoc` starts a document; before the first, each sentence is one."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from bioextract.document import ROOT, Arc, Document, Span, Syntax
from bioextract.formats.records import Block, LocatedError, Record, checked, decode, stem
from bioextract.formats.streams.cursor import Line

ESCAPES = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}  # UDPipe's, in MISC
_AS_THEY_STAND = {
    "deps": lambda columns, index: columns[index],
    "misc": lambda columns, index: dict(i.partition("=")[::2] for i in columns[index].split("|")),
}


def read(path: Path, lines: Iterable[Line]) -> Iterator[Record]:
    for number, block in enumerate(_documents(lines), 1):
        name = f"{stem(path)}-{number}"
        yield checked(partial(_document, block, path, name), path, block[0][0], block)


def _sentences(lines: Iterable[Line]) -> Iterator[Block]:
    groups = groupby(lines, key=lambda line: bool(line[1].strip()))
    return (Block(group) for filled, group in groups if filled)


def _documents(lines: Iterable[Line]) -> Iterator[Block]:
    """The lines of each document, with a blank one after each sentence."""
    document = Block()
    marked = False
    for sentence in _sentences(lines):
        starts = any(line.startswith(b"# newdoc") for _, line in sentence)
        if document and (starts or not marked):
            yield document
            document = Block()
        marked |= starts
        if starts or not sentence.is_whole or not all(line[:1] == b"#" for _, line in sentence):
            for line in (*sentence, (sentence[-1][0] + 1, b"")):
                document.add(line)
            document.is_whole &= sentence.is_whole
    if document:
        yield document


def _parse(block: Block, path: Path) -> conllu.TokenList:
    lines = [decode(line, path, number) for number, line in block]
    for (number, _), line in zip(block, lines, strict=True):
        if not line.startswith("#") and (columns := line.count("\t") + 1) != 10:
            raise LocatedError(path, number, f"expected 10 columns, found {columns}")
    try:
        tokens = conllu.parse_token_and_metadata("\n".join(lines), field_parsers=_AS_THEY_STAND)
    except (ParseException, ValueError) as error:
        raise LocatedError(path, block[0][0], str(error)) from error
    if any("misc" not in token for token in tokens):  # the parser strips a line before it splits it
        raise LocatedError(path, block[0][0], "a word's first or last column is empty; write _")
    return tokens


def _document(lines: Block, path: Path, name: str) -> Document:
    blocks = list(_sentences(lines))
    parsed = [_parse(block, path) for block in blocks]
    comments = parsed[0].metadata
    own_id = comments.get("newdoc id") or (comments.get("sent_id") if len(parsed) == 1 else None)
    text = gap = ""
    sentences: list[Span] = []
    words: list[Span] = []
    tags: list[str] = []
    tree: list[Arc] = []
    forest: list[Arc] = []
    for block, sentence in zip(blocks, parsed, strict=True):
        tokens = [token for token in sentence if isinstance(token["id"], int)]
        if not tokens:
            continue
        for index, token in enumerate(tokens):
            try:
                own, others = _arcs(token, index, len(tokens), base=len(words))
            except ValueError as error:
                raise LocatedError(path, block[0][0], f"word {token['id']}: {error}") from error
            tags.append(token["xpos"] or token["upos"])
            tree += own
            forest += others
        text += gap + _spaces(tokens[0], "SpacesBefore")
        written, spans = _place(tokens, sentence.metadata.get("text"))
        sentences.append((len(text), len(text) + len(written)))
        words += [(len(text) + start, len(text) + end) for start, end in spans]
        text += written + _spaces(tokens[-1], "SpacesAfter")
        gap = "" if "SpacesAfter" in tokens[-1]["misc"] else _after(tokens[-1])
    syntax = Syntax(tuple(words), tuple(tags), tuple(tree), tuple(forest))
    return Document(own_id or name, text, tuple(sentences), syntax=syntax)


def _arcs(token: conllu.Token, index: int, count: int, base: int) -> tuple[list[Arc], list[Arc]]:
    """A word's arc in the tree, and those in the forest. Other tools' DEPS are no forest."""

    def arc(head: int, label: str, probability: str) -> Arc:
        if not (0 <= head <= count and 0 <= float(probability) <= 1):
            raise ValueError("its head is not in the sentence, or its probability is impossible")
        return Arc(base + head - 1 if head else ROOT, base + index, label, float(probability))

    if token["id"] != index + 1:
        raise ValueError("it is out of order")
    head, misc = token["head"], token["misc"]
    own = [] if head is None else [arc(head, token["deprel"], misc.get("Prob", "1"))]
    if "ForestProbs" not in misc:
        return own, []
    deps, odds = token["deps"].split("|"), misc["ForestProbs"].split(",")
    if len(deps) != len(odds):
        raise ValueError("ForestProbs must give one number for each arc in DEPS")
    parts = [dep.partition(":") for dep in deps]
    return own, [arc(int(at), label, p) for (at, _, label), p in zip(parts, odds, strict=True)]


def _spaces(token: conllu.Token, key: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else ESCAPES[match[2]]

    escape = r"\\(?:u((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})|([strnp\\]))"
    return re.sub(escape, unescape, token["misc"].get(key, ""))


def _after(token: conllu.Token) -> str:
    return _spaces(token, "SpacesAfter") or ("" if token["misc"].get("SpaceAfter") == "No" else " ")


def _place(tokens: list[conllu.Token], text: str | None) -> tuple[str, list[Span]]:
    """The sentence's text and its words' offsets: `# text` if the words spell it, else rebuilt."""
    forms = [_spaces(token, "SpacesInToken") or token["form"] for token in tokens]
    is_spelled_out = any("SpacesAfter" in token["misc"] for token in tokens[:-1])
    is_spelled_out |= any("SpacesInToken" in token["misc"] for token in tokens)
    if text is not None and not is_spelled_out and (spans := _align(forms, text)):
        return text, spans
    text, spans = "", []
    for form, token in zip(forms, tokens, strict=True):
        spans.append((len(text), len(text) + len(form)))
        text += form + _after(token)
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
