import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from bioextract.card import find_model
from bioextract.document import Document
from bioextract.encoders.bilstm import read_both_ways
from bioextract.encoders.pieces import Batch, batches_by_length, to_pieces
from bioextract.encoders.precision import Bf16Linear, Int8Linear, choose_dtype
from bioextract.encoders.pretrained import load_pretrained
from bioextract.errors import BioextractError, UsageError
from bioextract.text.segments import segment
from tests.strategies import texts

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(str(find_model("en") / "tokenizer.json"))


def pieces_of(text, tokenizer, limit=512):
    return [to_pieces(part, tokenizer, limit) for part in segment(Document("1", text)).segments]


def save_encoder(kind, folder, toy_data, **sizes):
    sizes |= {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    model = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(toy_data / "encoder").save_pretrained(folder)
    return model.eval()


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_our_encoder_gives_the_states_of_transformers(kind, toy_data, tmp_path):
    theirs = save_encoder(kind, tmp_path, toy_data, vocab_size=80, pad_token_id=0)
    _, ours, own_tokenizer = load_pretrained(tmp_path)
    batch = Batch.of(pieces_of("Alfanib inhibits ABC. DEF.", own_tokenizer), CPU)
    expected = theirs(batch.ids, attention_mask=batch.ids != 0).last_hidden_state
    words = ours.eval()(batch).words
    for row, count in enumerate(batch.word_counts):
        at_words = expected[row, batch.word_pieces[row, :count]].flatten(1)
        torch.testing.assert_close(words[row, :count], at_words, atol=1e-4, rtol=1e-4)


def test_another_family_of_encoder_is_refused_clearly(toy_data, tmp_path):
    save_encoder("albert", tmp_path, toy_data, vocab_size=80, intermediate_size=16)
    with pytest.raises(BioextractError, match="albert model that bioextract cannot run"):
        load_pretrained(tmp_path)


@given(texts)
def test_every_token_has_pieces_in_order(tokenizer, text):
    for pieces in pieces_of(text, tokenizer):
        first, last = pieces.token_pieces.T
        assert (first > 0).all() and (first <= last).all() and (last < len(pieces.ids)).all()
        assert (first[1:] >= first[:-1]).all()


def test_greek_letters_read_as_their_names_and_case_is_kept_apart(tokenizer):
    (letter,), (name,) = pieces_of("NF-κB", tokenizer), pieces_of("nf-kappab", tokenizer)
    assert letter.ids.tolist() == name.ids.tolist()
    assert letter.piece_shapes.tolist() != name.piece_shapes.tolist()


def test_a_segment_of_too_many_pieces_is_thinned(tokenizer):
    (pieces,) = pieces_of(("qzxj" * 20 + " ") * 30, tokenizer)
    assert len(pieces.ids) == 32
    assert pieces.token_pieces[:, 0].tolist() == list(range(1, 31))


@given(st.lists(st.integers(1, 50)), st.integers(1, 120))
def test_batches_hold_everything_once_within_the_budget(lengths, budget):
    batches = batches_by_length(lengths, budget)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= budget for b in batches)


@pytest.mark.parametrize("lowered", [Int8Linear, Bf16Linear])
def test_fewer_bits_are_close_and_blind_to_the_neighbours(lowered):
    try:
        choose_dtype("int8" if lowered is Int8Linear else "bf16", CPU)
    except UsageError as error:
        pytest.skip(str(error))
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(64, 32), torch.randn(2, 5, 64)
    layer = lowered(linear)
    outputs = layer(inputs).float()
    assert (outputs - linear(inputs)).norm() < 0.03 * outputs.norm()
    inputs[1] *= 100
    torch.testing.assert_close(layer(inputs)[0].float(), outputs[0])


def test_two_lstms_over_padding_read_as_one_bidirectional_over_each_row():
    torch.manual_seed(0)
    whole = torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    halves = [torch.nn.LSTM(3, 4, batch_first=True) for _ in range(2)]
    for half, suffix in zip(halves, ("", "_reverse"), strict=True):
        half.load_state_dict({key: whole.state_dict()[key + suffix] for key in half.state_dict()})
    inputs, lengths = torch.randn(3, 6, 3), [6, 1, 4]
    states = read_both_ways(*halves, inputs, torch.tensor(lengths))
    for row, length in enumerate(lengths):
        torch.testing.assert_close(states[row, :length], whole(inputs[row, :length])[0])
