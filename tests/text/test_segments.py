import json
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given

from bioextract.document import Document, Syntax
from bioextract.text.markup import plain_text, with_whole_tags
from bioextract.text.segments import MOST_TOKENS, segment
from tests.strategies import texts

HARD = (Path(__file__).parents[1] / "data" / "hard-texts.jsonl").read_text("utf-8").splitlines()


def split(text, *unbroken):
    return segment(Document("1", text), unbroken)


def sentences(text):
    return [text[start:end] for start, end in split(text).sentences]


@pytest.mark.parametrize("case", [json.loads(line) for line in HARD], ids=lambda c: c["kind"])
def test_hard_texts(case):
    text, expected = case["text"], case["expect"]
    tokens = [token for part in split(text).segments for token in part.tokens]
    assert bool(tokens) == bool(text.strip())
    if "sentences" in expected:
        assert sentences(text) == expected["sentences"]
    for mention in expected.get("token_boundaries_around", ()):
        start = text.index(mention)
        assert start in {a for a, _ in tokens} and start + len(mention) in {b for _, b in tokens}


@given(texts)
def test_tokens_are_ordered_and_spell_the_plain_text(text):
    parts = split(text).segments
    tokens = [token for part in parts for token in part.tokens]
    assert all(a[1] <= b[0] for a, b in pairwise(tokens))
    spelled = "".join(part.text[a:b] for part in parts for a, b in part.plain_tokens)
    assert spelled == "".join(plain_text(text).text.split())
    for part in parts:
        for (start, end), word in zip(part.tokens, part.token_word, strict=True):
            assert part.words[word][0] <= start < end <= part.words[word][1]


@pytest.mark.parametrize(
    "expected",
    [
        ["A title without a stop", "The abstract follows."],
        ["It grew in E. coli (see Doe. Cell. 1999).", "Then it died."],
        ["Leptin in fibrosis [see comments]", "Leptin, like [3H] Thymidine, was taken up."],
        ["Cells released NO.", "Nitrite rose."],
        ["1. Rats were fed.", "2. They grew."],
        ["Давление было 140 мм рт. ст. и выше.", "Оно снизилось до 120 мм рт. ст.", "Это норма."],
        ["Лечили по методу А. Петрова в НИИ им. Н.Н. Бурденко.", "Цель.", "Оценить 2 млн. доз."],
        ["Умерли 5 чел. из 40, т.е. меньше, чем в 2010 г.", "Уровень рН вырос.", "мРНК не нашли."],
        ["Назначали «Альфа».", "Опухоль достигла 3 см.", "Больных оперировали."],
    ],
)
def test_sentences(expected):
    assert sentences(("\n" if "title" in expected[0] else " ").join(expected)) == expected


def test_a_lost_space_and_a_wrapped_line_do_not_mislead():
    assert sentences("It rose.The rest fell.") == ["It rose.", "The rest fell."]
    wrapped = "We measured the activity of the kinase in cells that lack\nPTEN or\nits partner."
    assert sentences(f"Title.\n{wrapped}") == ["Title.", wrapped]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("IL-2-induced (p<0.05), e.g. Ca(2+).", "IL-2-induced ( p < 0.05 ) , e.g. Ca(2+) ."),
        ("Doe's [3H]thymidine rose 5%", "Doe 's [3H]thymidine rose 5 %"),
        ("interleukin (IL)-2 at the 5' end", "interleukin ( IL ) -2 at the 5' end"),
    ],
)
def test_words_follow_the_treebank(text, words):
    assert [text[a:b] for a, b in split(text).segments[0].words] == words.split()


def test_markup_is_read_past_and_a_mention_takes_its_whole_tags():
    text = "<i>Pten</i> &amp; Ca<sup>2+</sup> if a<b and c>d"
    (part,) = split(text).segments
    assert part.text == "Pten & Ca2+ if a<b and c>d"
    assert text[slice(*with_whole_tags(text, part.offsets(0, 1)))] == "Pten"
    assert text[slice(*with_whole_tags(text, part.offsets(2, 5)))] == "Ca<sup>2+</sup>"


def test_an_endless_sentence_is_read_in_windows():
    found = split("a-b " * 400 + "x" * 5000)
    assert len(found.sentences) == 1 < len(found.segments)
    assert max(len(part.tokens) for part in found.segments) <= MOST_TOKENS


def test_no_sentence_ends_inside_a_given_mention():
    text = "We gave Hypericum. Extract daily. It helped."
    assert len(split(text).sentences) == 3
    assert split(text, (8, 26)).sentences == [(0, 33), (34, 44)]


def test_given_words_are_kept():
    words = ((0, 3), (3, 6), (7, 10))
    (part,) = segment(Document("1", "cannot <i>", syntax=Syntax(words))).segments
    assert (part.words, part.token_word) == (list(words), [0, 1, 2])


def test_russian_words_and_tokens():
    text = "Препарат «Альфа» снизил мРНК ИЛ-6, но не вес."
    [part] = split(text).segments
    words, tokens = ("|".join(text[a:b] for a, b in spans) for spans in (part.words, part.tokens))
    assert words == "Препарат|«|Альфа|»|снизил|мРНК|ИЛ-6|,|но|не|вес|."
    assert tokens == "Препарат|«|Альфа|»|снизил|м|РНК|ИЛ|-|6|,|но|не|вес|."


def test_a_russian_stop_that_lost_its_space_ends_a_sentence():
    assert sentences("Боль прошла.Выводы. Метод прост.") == [
        "Боль прошла.",
        "Выводы.",
        "Метод прост.",
    ]
