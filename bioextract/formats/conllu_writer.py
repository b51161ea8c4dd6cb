"""Writing CoNLL-U: the tree in HEAD and DEPREL, the forest in DEPS, probabilities in MISC."""

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import accumulate, pairwise

from bioextract.document import ROOT, Arc, Document, Syntax
from bioextract.formats.conllu import ESCAPES
from bioextract.formats.line_fields import CONTROLS, ODD_NAMES, blanked
from bioextract.formats.records import unspaced

_ESCAPED = str.maketrans({character: f"\\{letter}" for letter, character in ESCAPES.items()})
_SPACE = re.compile(rf"[\s{CONTROLS}]")
_SPACES = re.compile(f"{_SPACE.pattern}+")


def render(document: Document) -> str:
    """The document's sentences; nothing if it has no words."""
    if document.syntax is None or not document.syntax.words:
        return ""
    syntax, name = document.syntax, _name(document)
    tree = {arc.dependent: arc for arc in syntax.tree}
    forest = defaultdict(list)
    for arc in sorted(syntax.forest):
        forest[arc.dependent].append(arc)
    sentences = _sentences(document, syntax)
    lines = [f"# newdoc id = {name}"]
    for number, words in enumerate(sentences, 1):
        start, end = syntax.words[words[0]][0], syntax.words[words[-1]][1]
        lines.append(f"# sent_id = {name}" + (f"-{number}" if len(sentences) > 1 else ""))
        lines.append(f"# text = {_blanked(document.text[start:end])}")
        for word in words:
            form = _blanked(document.text[slice(*syntax.words[word])])
            tag = _label(syntax.tags[word]) if syntax.tags else "_"
            head, label = _arc(tree[word], words.start) if word in tree else ("_", "_")
            deps = "|".join(":".join(_arc(arc, words.start)) for arc in forest[word])
            misc = "|".join(_odds(tree.get(word), forest[word]) + _spacing(document, syntax, word))
            columns = (form.strip() or "_", "_", "_", tag, "_", head, label, deps, misc)
            lines.append("\t".join([str(word - words.start + 1), *(c or "_" for c in columns)]))
        lines.append("")
    return "\n".join(lines) + "\n"


def losses(document: Document) -> dict[str, bool]:
    syntax = document.syntax or Syntax(())
    labels = {*syntax.tags, *(arc.label for arc in syntax.tree + syntax.forest)}
    is_odd = _name(document) != document.id or any(_SPACE.search(label) for label in labels)
    return {
        "a text that has no words": not syntax.words,
        ODD_NAMES: bool(syntax.words) and is_odd,
    }


def _name(document: Document) -> str:
    return _blanked(document.id).strip()


def _label(label: str) -> str:
    return label if label.isalpha() else unspaced(blanked(label))


def _sentences(document: Document, syntax: Syntax) -> list[range]:
    """The words of each sentence. Sentences that an arc joins are written as one."""
    starts = [start for start, _ in syntax.words]
    cuts = {bisect_left(starts, start) for start, _ in document.sentences or ()}
    reach = list(range(len(starts)))  # the last word that an arc joins each word to
    for head, dependent, _, _ in syntax.tree + syntax.forest:
        if head != ROOT:
            first = min(head, dependent)
            reach[first] = max(reach[first], head, dependent)
    cuts -= {word for word, last in enumerate(accumulate(reach, max), 1) if last >= word}
    return [range(*ends) for ends in pairwise(sorted(cuts | {0, len(starts)}))]


def _arc(arc: Arc, base: int) -> tuple[str, str]:
    return str(0 if arc.head == ROOT else arc.head - base + 1), _label(arc.label).replace("|", "/")


def _odds(in_tree: Arc | None, in_forest: list[Arc]) -> list[str]:
    odds = [f"Prob={in_tree.probability}"] if in_tree and in_tree.probability != 1 else []
    if in_forest:
        odds.append("ForestProbs=" + ",".join(str(arc.probability) for arc in in_forest))
    return odds


def _spacing(document: Document, syntax: Syntax, word: int) -> list[str]:
    """All that lies between the words, markup too, so that reading back restores every offset."""
    text, (start, end) = document.text, syntax.words[word]
    is_last = word == len(syntax.words) - 1
    form, after = text[start:end], text[end : None if is_last else syntax.words[word + 1][0]]
    odd = {
        "SpacesBefore": "" if word else text[:start],
        "SpacesInToken": "" if form == _blanked(form).strip() else form,
        "SpacesAfter": "" if after == " " and not is_last else after,
    }
    misc = [f"{key}={_escaped(value)}" for key, value in odd.items() if value]
    return misc + ["SpaceAfter=No"] * (not after and not is_last)


def _escaped(text: str) -> str:
    return _SPACE.sub(lambda match: f"\\u{ord(match[0]):04X}", text.translate(_ESCAPED))


def _blanked(text: str) -> str:
    return _SPACES.sub(" ", text)
