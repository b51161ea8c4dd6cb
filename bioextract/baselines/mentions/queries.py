"""The paper's four kinds of query, made from the training sentences."""

from collections import Counter
from collections.abc import Sequence

from bioextract.entities.mentions import Node
from bioextract.errors import MissingExtraError
from bioextract.text.scripts import script_of
from bioextract.text.segments import Segment
from bioextract.text.stop_words import STOP_WORDS

try:
    from simplemma import lemmatize
except ImportError as error:
    raise MissingExtraError("simplemma", "baselines") from error

Sentences = Sequence[tuple[Segment, list[Node]]]  # in the corpus's order, with one type's mentions

_SUCH_AS = {"en": "{} are entities such as {}", "ru": "{} - это сущности, такие как {}"}


def query(kind: str, label: str, sentences: Sentences, components: int, language: str) -> str:
    if kind == "keyword":
        return label
    if kind == "components":
        lemmas = commonest_components(sentences, components)
        return _SUCH_AS[language].format(label, ", ".join(lemmas))
    segment, mentions = first_with_commonest_mention(sentences)
    return segment.text if kind == "contextual" else masked(segment, mentions, label)


def commonest_components(sentences: Sentences, count: int) -> list[str]:
    """The lemmas of the mentions' tokens, other than punctuation and stop words."""
    tokens = (
        segment.plain(token, token + 1)
        for segment, mentions in sentences
        for mention in mentions
        for token in range(mention.first, mention.stop)
    )
    lemmas = Counter(
        lemmatize(token, "ru" if script_of(token[0]) == "Cyrillic" else "en").lower()
        for token in tokens
        if token.isalnum() and token.lower() not in STOP_WORDS
    )
    return [lemma for lemma, _ in lemmas.most_common(count)]


def first_with_commonest_mention(sentences: Sentences) -> tuple[Segment, list[Node]]:
    texts = [[segment.plain(*m[:2]).lower() for m in mentions] for segment, mentions in sentences]
    [(commonest, _)] = Counter(text for own in texts for text in own).most_common(1)
    return next(found for found, own in zip(sentences, texts, strict=True) if commonest in own)


def masked(segment: Segment, mentions: list[Node], label: str) -> str:
    """The sentence with the label in the place of each outermost mention."""
    parts, position, tokens = [], 0, segment.plain_tokens
    for mention in sorted(mentions, key=lambda m: (m.first, -m.stop)):
        start, end = tokens[mention.first][0], tokens[mention.stop - 1][1]
        if start >= position:
            parts += [segment.text[position:start], label]
        position = max(position, end)
    return "".join([*parts, segment.text[position:]])
