"""A model in memory, and its folder: int8 weights in safetensors, a tokenizer and a config."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor

from bioextract.card import Card, read_card, write_card
from bioextract.encoders.precision import quantize_rows
from bioextract.encoders.transformer import Transformer, TransformerConfig
from bioextract.errors import BioextractError
from bioextract.network import Network

WEIGHTS = "weights.safetensors"
TOKENIZER = "tokenizer.json"
_SCALES = ":scales"
_SMALL = 20_000  # a tensor with fewer numbers is stored as it is


@dataclass(frozen=True)
class Model:
    card: Card
    tokenizer: Tokenizer
    network: Network


def save_model(card: Card, tokenizer: Tokenizer, weights: dict[str, Tensor], folder: Path) -> None:
    stored = {}
    for name, tensor in weights.items():
        stored[name] = tensor.detach().cpu().contiguous()
        if tensor.dim() == 2 and tensor.numel() >= _SMALL:
            stored[name], stored[name + _SCALES] = quantize_rows(stored[name])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save(stored))
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    write_card(card, folder)


def load_model(folder: Path) -> Model:
    """The model on the CPU, in fp32, ready to predict."""
    card = read_card(folder)
    try:
        stored = load_file(folder / WEIGHTS)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        network = Network(Transformer(TransformerConfig(**card.encoder)), card.inventory)
        weights = {
            name: tensor * stored[name + _SCALES] if tensor.dtype == torch.int8 else tensor
            for name, tensor in stored.items()
            if not name.endswith(_SCALES)
        }
        network.load_state_dict(weights, assign=True)
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise BioextractError(f"the model in {folder} is damaged: {error}") from error
    return Model(card, tokenizer, network.eval())
