"""The two encoders. Each has a `width`, and turns a Batch into States."""

from typing import Any

from bioextract.encoders.bilstm import BiLSTM, BiLSTMConfig
from bioextract.encoders.transformer import Transformer, TransformerConfig

Encoder = Transformer | BiLSTM


def build_encoder(config: dict[str, Any]) -> Encoder:
    if config.get("kind") == BiLSTMConfig.kind:
        return BiLSTM(BiLSTMConfig(**config))
    return Transformer(TransformerConfig(**config))
