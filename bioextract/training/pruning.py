"""Cutting a multilingual encoder's vocabulary down to one language.

Four fifths of such an encoder's weights are the embeddings of other languages' pieces.
"""

from collections import Counter
from collections.abc import Sequence

import ujson
from tokenizers import Tokenizer

from bioextract.errors import BioextractError
from bioextract.text.scripts import common_scripts, script_of

_SPACE = "\N{LOWER ONE EIGHTH BLOCK}"  # SentencePiece's mark for the start of a word
_IN_ANY_SCIENCE = (None, "Latin", "Greek")  # None: digits and symbols
_FIRST_DINGBAT = "\u2600"


def pruned(tokenizer: Tokenizer, texts: Sequence[str], count: int) -> tuple[Tokenizer, list[int]]:
    """The tokenizer with `count` of its pieces, and the id that each of them had.

    It keeps the single characters, so that any word of the language can still be spelled; then the
    pieces that the texts use; and then the likeliest of the others in the texts' own letters.
    """
    layout = ujson.loads(tokenizer.to_str())
    model = layout["model"]
    if model["type"] != "Unigram":
        raise BioextractError("kept_pieces needs an encoder with a SentencePiece vocabulary")
    encodings = tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
    uses = Counter(index for encoding in encodings for index in encoding.ids)
    scripts = common_scripts(texts)
    letters = {c for c in set("".join(texts)) if script_of(c) in scripts}
    special = {token["id"] for token in layout["added_tokens"]} | {model["unk_id"]}

    def rank(index: int) -> tuple[bool, bool, int, bool, float]:
        piece, score = model["vocab"][index]
        is_character = len(piece) == 1 and (
            script_of(piece) in scripts
            or (script_of(piece) in _IN_ANY_SCIENCE and piece < _FIRST_DINGBAT)
        )
        is_native = set(piece.lstrip(_SPACE)) <= letters
        return index in special, is_character, uses[index], is_native, score

    kept = sorted(sorted(range(len(model["vocab"])), key=rank, reverse=True)[:count])
    new_id = {old: new for new, old in enumerate(kept)}
    model["vocab"] = [model["vocab"][index] for index in kept]
    model["unk_id"] = new_id[model["unk_id"]]
    for token in layout["added_tokens"]:
        token["id"] = new_id[token["id"]]
    processor = layout["post_processor"] or {}
    for token in processor.get("special_tokens", {}).values():
        token["ids"] = [new_id[index] for index in token["ids"]]
    for name in processor.keys() & {"cls", "sep"}:
        processor[name][1] = new_id[processor[name][1]]
    return Tokenizer.from_str(ujson.dumps(layout)), kept
