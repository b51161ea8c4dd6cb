"""A model in memory, and its folder: int8 weights in safetensors, a tokenizer and a config."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor

from bioextract.card import Card, read_card, write_card
from bioextract.encoders.kinds import build_encoder
from bioextract.encoders.pieces import Pieces, to_pieces
from bioextract.encoders.precision import quantize_rows
from bioextract.errors import BioextractError
from bioextract.network import Network
from bioextract.text.segments import Segment

if TYPE_CHECKING:
    from bioextract.baselines.linear_events.policy import LinearPolicy

# Two files, so that new layers on a frozen encoder leave the large one as it is.
ENCODER, LAYERS = "encoder.safetensors", "layers.safetensors"
PARSER = "parser"  # the folder of a separate parser
POLICY = "policy.json"  # a linear event policy
TOKENIZER = "tokenizer.json"
_SCALES = ":scales"
_SMALL = 20_000  # a tensor with fewer numbers is stored as it is


@dataclass(frozen=True)
class Model:
    card: Card
    tokenizer: Tokenizer
    network: Network
    separate_parser: "Model | None" = None
    linear_policy: "LinearPolicy | None" = None

    @property
    def parsing(self) -> "Model":
        """The model whose parser gives this one's forests."""
        return self.separate_parser or self

    @property
    def most_pieces(self) -> int:
        """Of a segment. An MRC model needs room for a query beside it."""
        return int(self.card.encoder["positions"]) - max(self.query_lengths, default=0)

    @property
    def query_lengths(self) -> list[int]:
        return list(getattr(self.network.baseline, "query_lengths", ()))

    def pieces(self, segment: Segment) -> Pieces:
        return to_pieces(segment, self.tokenizer, self.most_pieces)

    def to(self, device: torch.device) -> "Model":
        self.network.to(device)
        self.parsing.network.to(device)
        return self


def save_model(model: Model, folder: Path, weights: dict[str, Tensor] | None = None) -> None:
    """`weights` stand in for the network's own."""
    files: dict[str, dict[str, Tensor]] = {ENCODER: {}, LAYERS: {}}
    for name, tensor in (weights or model.network.state_dict()).items():
        stored = files[ENCODER if name.startswith("encoder.") else LAYERS]
        stored[name] = tensor.detach().to("cpu", copy=True).contiguous()
        if tensor.is_floating_point() and tensor.dim() == 2 and tensor.numel() >= _SMALL:
            stored[name], stored[name + _SCALES] = quantize_rows(stored[name])
    folder.mkdir(parents=True, exist_ok=True)
    for name, stored in files.items():
        (folder / name).write_bytes(save(stored))
    model.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    if model.separate_parser:
        save_model(model.separate_parser, folder / PARSER)
    if model.linear_policy:
        model.linear_policy.save(folder / POLICY)
    write_card(model.card, folder)


def load_model(folder: Path) -> Model:
    """The model on the CPU, in fp32, ready to predict."""
    card = read_card(folder)
    try:
        stored = load_file(folder / ENCODER) | load_file(folder / LAYERS)
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        network = Network(build_encoder(card.encoder), card.inventory, card.architecture)
        weights = {
            name: tensor * stored[name + _SCALES] if tensor.dtype == torch.int8 else tensor
            for name, tensor in stored.items()
            if not name.endswith(_SCALES)
        }
        network.load_state_dict(weights, assign=True)
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise BioextractError(f"the model in {folder} is damaged: {error}") from error
    parser = load_model(folder / PARSER) if card.architecture.separate_parser else None
    return Model(card, tokenizer, network.eval(), parser, _linear_policy(card, folder))


def _linear_policy(card: Card, folder: Path) -> "LinearPolicy | None":
    if card.architecture.event_policy != "linear":
        return None
    from bioextract.baselines.linear_events.policy import LinearPolicy

    try:
        return LinearPolicy.load(folder / POLICY, *card.inventory.events.values())
    except (OSError, ValueError, TypeError) as error:
        raise BioextractError(f"the model in {folder} is damaged: {error}") from error
