"""The merged inventory: several schemas' mentions as one set, with each thing named once."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from bioextract.document import Span
from bioextract.entities.mentions import Mention, Node, consistent, is_within
from bioextract.text.segments import Segment
from bioextract.text.stop_words import STOP_WORDS

# Each type, and those that it displaces as the name of one thing: DrugProt calls a variant a gene,
# GENIA calls a gene DNA, and AnatEM calls a cell or a lesion anatomy.
_DISPLACES = {
    "Variant": ("Gene", "DNA"),
    "Gene": ("DNA", "RNA"),
    "CellLine": ("CellType", "Anatomy"),
    "CellType": ("Anatomy",),
    "Disease": ("Anatomy",),
    **dict.fromkeys(("Chemical", "Species", "DNA", "RNA", "Anatomy"), ()),
}
_CELL_TYPES = {"CellLine", "CellType", "Anatomy"}
_REGION = re.compile(r"\W(?:promoter|enhancer|[cm]?[DR]NA|transcript)s?(?: regions?)?$")
_CELLS = re.compile(r"\W+cell(s|\W+lines?)?", re.IGNORECASE)
_NUMBERED_NAME = re.compile(r"\d{1,2}-\d-\d")  # the 14-3-3 proteins
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def merge(
    mentions: Iterable[Mention],
    part: Segment,
    sure: Mapping[str, float],
    flat: Collection[str],
    genes: Collection[Span],
) -> list[Mention]:
    """Only a mention that reaches its type's probability in `sure` displaces a likelier one.

    `flat` has the types whose schema never puts one inside another, and `genes` the spans that any
    schema could take for a gene, whether or not it speaks for genes.
    """

    def is_sure(mention: Mention) -> bool:
        return mention.probability >= sure[mention.label]

    def name_one_thing(a: Node, b: Node) -> bool:
        return a[:2] == b[:2] or _same_cells(a, b, part) or _same_cells(b, a, part)

    def is_displaced(mention: Mention) -> bool:
        return any(
            mention.node.kind in _DISPLACES.get(other.node.kind, ())
            and name_one_thing(mention.node, other.node)
            for other in winners
        )

    named = [m for m in mentions if m.node.kind not in _DISPLACES or _can_be_name(part, m.node)]
    regions = {m.node[:2] for m in named if m.node.kind in ("DNA", "RNA") and is_sure(m)}
    found = list(_without_regions(named, regions, genes, part))
    winners = list(filter(is_sure, found))
    found.sort(key=lambda m: (not is_sure(m), is_displaced(m), -m.probability))
    return consistent(found, flat, name_one_thing)


def _can_be_name(part: Segment, node: Node) -> bool:
    """Not a bare number, a function word, or a stretch with half a pair of brackets."""
    text = part.plain(node.first, node.stop)
    if text.lower() in STOP_WORDS:  # NO is nitric oxide, and As is arsenic unless it opens a clause
        opens = node.first == 0 or part.plain(node.first - 1, node.first) in ':.)]"'
        return len(text) > 1 and (text.isupper() or not (text.islower() or opens))
    is_word = any(character.isalpha() for character in text) or _NUMBERED_NAME.fullmatch(text)
    return bool(is_word) and _is_balanced(text)


def _is_balanced(text: str) -> bool:
    opened = []
    for character in text:
        if character in "([{":
            opened.append(character)
        elif character in _BRACKETS and (not opened or opened.pop() != _BRACKETS[character]):
            return False
    return not opened


def _without_regions(
    mentions: list[Mention], regions: Collection[Span], genes: Collection[Span], part: Segment
) -> Iterator[Mention]:
    """DrugProt's gene "IL-2 promoter" is left to GENIA's DNA, and becomes "IL-2" inside it."""
    for mention in mentions:
        node = mention.node
        is_contested = node.kind == "Gene" and node[:2] in regions
        if not (is_contested and (word := _REGION.search(part.plain(node.first, node.stop)))):
            yield mention
            continue
        end = part.plain_tokens[node.first][0] + word.start()
        gene = node._replace(stop=sum(stop <= end for _, stop in part.plain_tokens))
        if gene[:2] in genes and _can_be_name(part, gene):  # and is not "viral"
            yield mention._replace(node=gene)


def _same_cells(inner: Node, outer: Node, part: Segment) -> bool:
    """As "HeLa" and "HeLa cells" are, or "astrocytes" and "reactive astrocytes"."""
    if len({inner.kind, outer.kind} & _CELL_TYPES) < 2 or not is_within(inner, outer):
        return False
    if any(part.plain(token, token + 1) in STOP_WORDS for token in range(outer.first, inner.first)):
        return False  # "cells from blood"
    rest = part.text[part.plain_tokens[inner.stop - 1][1] : part.plain_tokens[outer.stop - 1][1]]
    return not rest or (inner.kind == "CellLine" and bool(_CELLS.fullmatch(rest)))
