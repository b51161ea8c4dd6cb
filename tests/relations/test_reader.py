import torch

from bioextract.entities.mentions import Node
from bioextract.inventory import RelationLabels
from bioextract.relations.classifier import candidate_pairs
from bioextract.relations.reader import MOST_PAIRS, Context, Pair, PairReader

DRUG, GENE, FAR_GENE = Node(0, 2, "Chemical"), Node(3, 4, "Gene"), Node(25, 28, "Gene")


def read(pairs, hops=1):
    torch.manual_seed(0)
    reader = PairReader(6, ["Chemical", "Gene"]).eval()
    words = torch.arange(30).repeat(2, 1)
    distances = (1 - torch.eye(30, dtype=torch.long)).repeat(2, 1, 1) * hops
    context = Context(torch.randn(2, 30, 6), words, torch.tensor([5, 30]), distances)
    return reader(reader.prepare(context, [[DRUG, GENE], []]), pairs)


def test_a_pair_reads_the_same_alone_as_beside_longer_ones():
    pairs = [Pair(1, DRUG, FAR_GENE), Pair(0, DRUG, GENE), Pair(1, DRUG, GENE)]
    torch.testing.assert_close(read(pairs), torch.cat([read([pair]) for pair in pairs]))


def test_the_forest_changes_the_reading():
    pairs = [Pair(0, DRUG, GENE)]
    assert not torch.allclose(read(pairs, hops=1), read(pairs, hops=3))


def test_a_long_list_keeps_only_its_nearest_pairs():
    nodes = [Node(i, i + 1, "Gene" if i % 2 else "Chemical") for i in range(200)]
    pairs = candidate_pairs(0, nodes, RelationLabels(["X"], [["Chemical", "Gene"]]))
    assert len(pairs) == MOST_PAIRS
    assert {(a.kind, b.kind) for _, a, b in pairs} == {("Chemical", "Gene")}
    assert max(abs(a.first - b.first) for _, a, b in pairs) <= 11
