from collections import defaultdict
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioextract.document import Document
from bioextract.entities.mentions import Mention, Node, cross
from bioextract.entities.merging import merge
from bioextract.entities.names import types_by_name
from bioextract.text.segments import segment

SURE = defaultdict(lambda: 0.5, Variant=0.55)


def merged(text, *found, genes=()):
    """Each mention is `Type:text`, or that and its probability."""
    [part] = segment(Document("1", text)).segments
    mentions = []
    for item in found:
        name, probability = (item, 0.8) if isinstance(item, str) else item
        kind, _, words = name.partition(":")
        tokens = part.cover((text.index(words), text.index(words) + len(words)))
        mentions.append(Mention(Node(*tokens, kind), kind, probability))
    kept = merge(mentions, part, SURE, ("Gene", "Disease"), genes)
    return [f"{m.label}:{part.plain(*m.node[:2])}" for m in kept]


@pytest.mark.parametrize(
    ("found", "kept"),
    [
        ([("Gene:X1", 0.9), ("Variant:X1", 0.6)], "Variant:X1"),
        ([("Gene:X1", 0.9), ("Variant:X1", 0.52)], "Gene:X1"),
        ([("Gene:X1", 0.51), ("CellType:X1", 0.99)], "CellType:X1"),
        ([("Gene:X1", 0.6), ("DNA:X1", 0.9)], "Gene:X1"),
        ([("Gene:X1", 0.3), ("DNA:X1", 0.6)], "DNA:X1"),
        ([("Chemical:X1", 0.6), ("Disease:X1", 0.9)], "Disease:X1"),
        ([("Anatomy:X1", 0.9), ("CellType:X1", 0.6)], "CellType:X1"),
    ],
)
def test_a_span_has_one_type(found, kept):
    assert merged("We saw X1 here.", *found) == [kept]


@pytest.mark.parametrize(
    "region", ["DNA:IL-2 promoter", "RNA:IL-2 mRNAs", "DNA:IL-2-enhancer region"]
)
def test_a_gene_gives_its_region_up_and_nests_in_it(region):
    words = region.partition(":")[2]
    text, gene = f"The {words} rose.", f"Gene:{words}"
    assert merged(text, gene, region, genes={(1, 4)}) == [region, "Gene:IL-2"]
    assert merged(text, gene, region) == [region]
    assert merged(text, gene, genes={(1, 4)}) == [gene]


def test_the_same_cells_are_named_once_and_other_mentions_nest():
    text = "HeLa cell lines, reactive astrocytes, liver cells, cells from blood and renal failure"
    found = ["CellType:HeLa cell lines", "CellLine:HeLa", "CellType:reactive astrocytes"]
    found += ["Anatomy:astrocytes", "CellType:liver cells", "Anatomy:liver"]
    found += ["CellType:cells from blood", "Anatomy:blood"]
    found += ["Disease:renal failure", "Anatomy:renal", ("Disease:failure", 0.7)]
    dropped = ("CellType:HeLa cell lines", "Anatomy:astrocytes", ("Disease:failure", 0.7))
    assert merged(text, *found) == [name for name in found if name not in dropped]


def test_half_brackets_stop_words_and_numbers_give_way_to_names():
    text = "As NO and As bind poly(A) and 12.5, the cells die."
    found = [("Chemical:poly(A", 0.9), "Chemical:poly(A)", "Chemical:NO", "Chemical:As"]
    found += ["Gene:the", "CellLine:12.5", "Gene:A) and"]
    assert merged(text, *found) == ["Chemical:NO", "Chemical:poly(A)"]
    assert merged("Rats ate As daily.", "Chemical:As") == ["Chemical:As"]
    assert merged("Aim: The 14-3-3 dimer.", "Chemical:The", "Gene:14-3-3") == ["Gene:14-3-3"]
    assert merged(text, "NUMBER:12.5") == ["NUMBER:12.5"]


KINDS = ["Gene", "DNA", "Variant", "CellLine", "CellType", "Anatomy"]
SPANS = st.tuples(st.integers(0, 6), st.integers(1, 3), st.sampled_from(KINDS), st.floats(0.05, 1))


@given(st.lists(SPANS, max_size=12))
def test_merged_mentions_never_cross_or_share_a_span(spans):
    [part] = segment(Document("1", "abc promoter of hela cells and xyz DNA region")).segments
    found = [Mention(Node(first, first + size, kind), kind, p) for first, size, kind, p in spans]
    for a, b in combinations(merge(found, part, SURE, {"Gene"}, {(0, 1)}), 2):
        assert not cross(a.node, b.node) and a.node[:2] != b.node[:2]


def test_the_sure_mentions_of_a_name_vote_on_its_type():
    votes = [("Tat", "Gene", 0.6), ("Tat", "Gene", 0.6), ("Tat", "Chemical", 0.9)]
    votes += [("RA", "Disease", 0.6), ("RA", "Chemical", 0.4), ("RA", "Chemical", 0.4)]
    votes += [("glia", "Anatomy", 0.9), ("glia", "CellType", 0.6), ("odd", "Gene", 0.1)]
    named = [(name, Mention(Node(0, 1, kind), kind, p)) for name, kind, p in votes]
    assert types_by_name(named, SURE) == {"Tat": "Gene", "RA": "Disease", "glia": "CellType"}
