import pytest
import torch
from tokenizers import Tokenizer

from bioextract.baselines.mentions.mrc import LONGEST_QUERY, MachineReader
from bioextract.baselines.mentions.queries import query
from bioextract.card import find_model
from bioextract.document import Document
from bioextract.encoders.pieces import Batch, to_pieces
from bioextract.entities.mentions import Node
from bioextract.text.segments import segment


def sentence(text, *spans):
    [part] = segment(Document("1", text)).segments
    return part, [Node(*span, "DISO") for span in spans]


SENTENCES = [
    sentence("Nobody had tumors of the skin.", (2, 6), (2, 3)),
    sentence("Gout worsens severe gout and tumors.", (0, 1), (2, 4), (3, 4)),
    sentence("Gout is old.", (0, 1)),
]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("keyword", "DISO"),
        ("components", "DISO are entities such as gout, tumor"),
        ("contextual", "Gout worsens severe gout and tumors."),
        ("lexical", "DISO worsens DISO and tumors."),
    ],
)
def test_the_four_kinds_of_query(kind, expected):
    assert query(kind, "DISO", SENTENCES, 2, "en") == expected


def test_russian_components_are_lemmas():
    sentences = [sentence("Опухоли и опухолью при болезнях.", (0, 3), (4, 5))]
    found = query("components", "DISO", sentences, 5, "ru")
    assert found == "DISO - это сущности, такие как опухоль, болезнь"


def test_a_query_is_read_as_the_first_of_a_pair_and_tokens_keep_their_pieces():
    tokenizer = Tokenizer.from_file(str(find_model("en") / "tokenizer.json"))
    queries = {"A": "a disorder such as gout", "B": "drug", "C": "very " * 200}
    reader = MachineReader(4, list(queries))
    reader.set_queries(queries, tokenizer)
    assert reader.query_lengths[2] == LONGEST_QUERY

    parts = [part for part, _ in SENTENCES[1:]]
    batch = Batch.of([to_pieces(part, tokenizer, 512) for part in parts], torch.device("cpu"))
    asked = reader.asked(batch, torch.tensor([1, 0]))
    for row, (part, label) in enumerate(zip(parts, "BA", strict=True)):
        pair = tokenizer.encode(queries[label], part.text).ids
        assert asked.ids[row, : asked.piece_counts[row]].tolist() == pair
        own = slice(batch.token_counts[row])
        for field in ("ids", "piece_shapes"):
            before, after = (
                getattr(b, field)[row][b.token_pieces[row, own]] for b in (batch, asked)
            )
            assert torch.equal(before, after)
