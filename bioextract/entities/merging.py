"""The merged inventory: several schemas' mentions as one set, with each thing named once."""

import re
from collections.abc import Collection, Iterable

from bioextract.entities.mentions import LIKELY, Mention, Node, consistent, is_within
from bioextract.text.segments import Segment
from bioextract.text.stop_words import STOP_WORDS

# Between two likely readings the lower tier wins, and within a tier the likelier. DrugProt calls
# a variant a gene, GENIA calls a gene DNA, and AnatEM calls any cell anatomy.
_TIERS = {
    "Variant": 0,
    **dict.fromkeys(("Gene", "Chemical", "Disease", "Species", "CellLine"), 1),
    **dict.fromkeys(("DNA", "RNA", "CellType"), 2),
    "Anatomy": 3,
}
_OTHER_TYPES, _UNLIKELY = 1, 4
_REGION = re.compile(r"\W((?:promoter|enhancer|[cm]?[DR]NA|transcript)s?(?: regions?)?)$")
_CELLS = re.compile(r"\W+cell(s|\W+lines?)?", re.IGNORECASE)
_BRACKETS = {")": "(", "]": "[", "}": "{"}


def merge(mentions: Iterable[Mention], part: Segment, flat: Collection[str]) -> list[Mention]:
    """`flat`: the types whose schema never puts one inside another."""
    found = [m for m in mentions if m.node.kind not in _TIERS or can_be_name(part, m.node)]
    regions = {m.node[:2] for m in found if m.node.kind in ("DNA", "RNA") and _is_likely(m)}
    found = [_gene_of(m, part) if m.node[:2] in regions else m for m in found]

    def rank(mention: Mention) -> tuple[int, float]:
        tier = _TIERS.get(mention.node.kind, _OTHER_TYPES) if _is_likely(mention) else _UNLIKELY
        return tier, -mention.probability

    def name_one_thing(a: Node, b: Node) -> bool:
        return a[:2] == b[:2] or _same_cells(a, b, part) or _same_cells(b, a, part)

    return consistent(sorted(found, key=rank), flat, name_one_thing)


def _is_likely(mention: Mention) -> bool:
    return mention.probability >= LIKELY


def can_be_name(part: Segment, node: Node) -> bool:
    """Not a bare number, a function word, or a stretch with half a pair of brackets."""
    text = part.plain(node.first, node.stop)
    # NO is nitric oxide, and As is arsenic unless it opens the sentence.
    is_symbol = len(text) > 1 and (text.isupper() or (node.first > 0 and not text.islower()))
    if text.lower() in STOP_WORDS and not is_symbol:
        return False
    return any(character.isalpha() for character in text) and _is_balanced(text)


def _is_balanced(text: str) -> bool:
    opened = []
    for character in text:
        if character in "([{":
            opened.append(character)
        elif character in _BRACKETS and (not opened or opened.pop() != _BRACKETS[character]):
            return False
    return not opened


def _gene_of(mention: Mention, part: Segment) -> Mention:
    """DrugProt's gene "IL-2 promoter" becomes "IL-2", and leaves the whole to GENIA's DNA."""
    node = mention.node
    if node.kind != "Gene" or not (region := _REGION.search(part.plain(node.first, node.stop))):
        return mention
    end = part.plain_tokens[node.first][0] + region.start()
    stop = sum(token_end <= end for _, token_end in part.plain_tokens)
    gene = node._replace(stop=stop)
    return mention._replace(node=gene) if stop > node.first and can_be_name(part, gene) else mention


def _same_cells(inner: Node, outer: Node, part: Segment) -> bool:
    """As "HeLa" and "HeLa cells" are, or "astrocytes" and "reactive astrocytes"."""
    kinds = {inner.kind, outer.kind}
    if len(kinds & {"CellLine", "CellType", "Anatomy"}) < 2 or not is_within(inner, outer):
        return False
    rest = part.text[part.plain_tokens[inner.stop - 1][1] : part.plain_tokens[outer.stop - 1][1]]
    return not rest or (inner.kind == "CellLine" and bool(_CELLS.fullmatch(rest)))
