from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, processors

from bioextract.training.pruning import pruned


def test_a_pruned_vocabulary_reads_its_texts_as_before_and_can_spell_the_rest():
    pieces = ["<unk>", "▁maladie", "<s>", "▁бок", "中", "▁боль", "▁", "ной", "▁ґанок", "</s>"]
    pieces += "больнйкя7"
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens([AddedToken("<s>"), AddedToken("</s>")])
    ends = [(name, pieces.index(name)) for name in ("<s>", "</s>")]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=ends)

    text = "боль больной кол"
    small, kept = pruned(tokenizer, [text], len(pieces) - 3)
    assert set(pieces) - set(small.get_vocab()) == {"▁maladie", "中", "▁ґанок"}
    for known in (text, "бок 7 я"):
        assert [kept[index] for index in small.encode(known).ids] == tokenizer.encode(known).ids
