"""Which writing system a text is in."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

SAMPLE = 2000  # characters of each text
FEWEST_LETTERS = 8  # a shorter text may be a formula or a name
SMALLEST_SHARE = 0.2  # of a model's training texts, for a script to be one of its own


@cache
def script_of(character: str) -> str | None:
    """Latin, Cyrillic, Greek, CJK and so on, by Unicode's name for a letter; None for no letter."""
    if not character.isalpha():
        return None
    plain = unicodedata.normalize("NFKC", character)[0]  # a full-width or mathematical A is an A
    name = unicodedata.name(plain, "").partition(" ")[0].partition("-")[0]
    return "CJK" if name in ("CJK", "HIRAGANA", "KATAKANA") else name.title() or None


def main_script(text: str) -> str | None:
    letters: Counter[str] = Counter()
    for character, count in Counter(text[:SAMPLE]).items():
        if script := script_of(character):
            letters[script] += count
    return letters.most_common(1)[0][0] if letters.total() >= FEWEST_LETTERS else None


def common_scripts(texts: Iterable[str]) -> list[str]:
    counts = Counter(filter(None, map(main_script, texts)))
    return [name for name, n in counts.most_common() if n >= SMALLEST_SHARE * counts.total()]
