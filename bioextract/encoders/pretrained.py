"""Starting from a Hugging Face encoder of the BERT family, by name or from a folder."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from bioextract.encoders.transformer import Transformer, TransformerConfig
from bioextract.errors import BioextractError, MissingExtraError
from bioextract.text.segments import MOST_TOKENS

# Our name for each part of a block, and its name in the two layouts that this family uses.
_BERT = {
    "query_key_value": "attention.self.query attention.self.key attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "expand": "intermediate.dense",
    "contract": "output.dense",
    "output_norm": "output.LayerNorm",
}
_DISTILBERT = {
    "query_key_value": "attention.q_lin attention.k_lin attention.v_lin",
    "attended": "attention.out_lin",
    "attended_norm": "sa_layer_norm",
    "expand": "ffn.lin1",
    "contract": "ffn.lin2",
    "output_norm": "output_layer_norm",
}
_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert")  # positions count from the pad id + 1
_FAMILY = ("bert", "distilbert", "electra", *_AFTER_PADDING)


def load_pretrained(source: str | Path) -> tuple[TransformerConfig, Transformer, Tokenizer]:
    try:
        import transformers
    except ImportError as error:
        raise MissingExtraError("transformers", "train") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(source, dtype=torch.float32)
        theirs: Any = transformers.AutoTokenizer.from_pretrained(source)
    except (OSError, ValueError) as error:
        raise BioextractError(f"cannot load the encoder {source}: {error}") from error
    tokenizer = Tokenizer.from_str(theirs.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    _check_family(source, model.config)
    weights = _renamed(model.state_dict(), model.config)
    config = TransformerConfig(
        source=str(source),
        vocabulary=len(weights["pieces.weight"]),
        positions=len(weights["positions.weight"]),
        width=model.config.hidden_size,
        inner_width=len(weights["blocks.0.expand.weight"]),
        depth=model.config.num_hidden_layers,
        heads=model.config.num_attention_heads,
        epsilon=getattr(model.config, "layer_norm_eps", 1e-12),
    )
    if config.positions < MOST_TOKENS + 2:
        raise BioextractError(
            f"{source} reads {config.positions} pieces; {MOST_TOKENS + 2} are needed"
        )
    encoder = Transformer(config)
    encoder.load_state_dict(encoder.state_dict() | weights)
    return config, encoder, tokenizer


def _check_family(source: str | Path, config: Any) -> None:
    activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
    is_plain = (
        getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )
    if config.model_type not in _FAMILY or activation != "gelu" or not is_plain:
        raise BioextractError(
            f"{source} is a {config.model_type} model that bioextract cannot run; it runs "
            f"{', '.join(_FAMILY)} encoders with GELU, absolute positions and full-width embeddings"
        )


def _renamed(theirs: dict[str, Tensor], config: Any) -> dict[str, Tensor]:
    positions = theirs["embeddings.position_embeddings.weight"]
    if config.model_type in _AFTER_PADDING:
        positions = positions[config.pad_token_id + 1 :]
    if (segments := theirs.get("embeddings.token_type_embeddings.weight")) is not None:
        positions = positions + segments[0]
    ours = {
        "pieces.weight": theirs["embeddings.word_embeddings.weight"],
        "positions.weight": positions,
    }
    is_distilled = config.model_type == "distilbert"
    stack, names = ("transformer", _DISTILBERT) if is_distilled else ("encoder", _BERT)
    for kind in ("weight", "bias"):
        ours[f"input_norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
        for depth in range(config.num_hidden_layers):
            for name, parts in names.items():
                tensors = [theirs[f"{stack}.layer.{depth}.{part}.{kind}"] for part in parts.split()]
                ours[f"blocks.{depth}.{name}.{kind}"] = torch.cat(tensors)
    return ours
