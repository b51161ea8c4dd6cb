"""From what was found in each unit to a document's discourse relations."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bioextract.discourse.findings import Connective, UnitFindings
from bioextract.discourse.outline import Range, Unit
from bioextract.document import ALTLEX, EXPLICIT, DiscourseRelation, Span
from bioextract.plan import DiscoursePlan
from bioextract.text.markup import with_whole_tags

Parts = tuple[Span, ...]

_OPENING, _CLOSING = ("(", "["), (")", "]")
_EDGE_MARKS = frozenset([*".,;:?!-—", "--", "", *_OPENING, *_CLOSING])


def written_relations(
    text: str, rows: Sequence[UnitFindings], first: int, plan: DiscoursePlan, ids: Iterator[str]
) -> tuple[DiscourseRelation, ...]:
    """Of the rows from `first` on, in order. One without a connective comes first in its row."""

    def whole(parts: Parts) -> Parts:
        return tuple(with_whole_tags(text, part) for part in parts)

    return tuple(
        replace(r, id=r.id or next(ids), arg1=whole(r.arg1), arg2=whole(r.arg2))
        for index in range(first, len(rows))
        for r in _relations(rows, index, plan)
    )


def _relations(
    rows: Sequence[UnitFindings], index: int, plan: DiscoursePlan
) -> list[DiscourseRelation]:
    """Whether a connective displaces the implicit relation does not depend on --threshold."""
    row, relations = rows[index], []
    stated, is_stated = 0.0, False
    for connective in row.connectives:
        arg1, arg2 = _arguments(row.unit, connective)
        reaches_back = index > 0 and (connective.is_earlier or bool(connective.given and not arg1))
        arg1 = _earlier(rows, index, *row.reach) if reaches_back else arg1
        if not (arg1 and arg2):
            continue
        probability = connective.probability * connective.sense_probability
        if reaches_back:
            stated = max(stated, connective.probability)
            is_stated |= probability >= plan.sure
        if (score := plan.explicit.score(probability)) >= plan.explicit.threshold:
            given = connective.given
            name, parts = (
                (given.id, given.connective)
                if given
                else ("", _parts(row.unit, connective.members))
            )
            relation = DiscourseRelation(name, EXPLICIT, connective.sense, parts, arg1, arg2)
            relations.append(replace(relation, sense2=connective.sense2, score=score))
    if (link := row.link) and not is_stated:
        score = plan.implicit.score((1 - stated) * link.probability)
        arg1, arg2 = _earlier(rows, index, 1, link.furthest), _all_of(row.unit)
        expression = _trimmed(row.unit, _words(row.altlex)) if link.kind == ALTLEX else ()
        if score >= plan.implicit.threshold:
            relation = DiscourseRelation(
                "", link.kind, link.sense, expression, arg1, arg2, score=score
            )
            relations.insert(0, relation)
    return relations


def _arguments(unit: Unit, connective: Connective) -> tuple[Parts, Parts]:
    """Arg2 is its range without the connective, and Arg1 its own without either."""
    arg2 = [word for word in _words(connective.arg2) if word not in connective.members]
    for opening, closing in _brackets(unit.texts, range(len(unit.texts))):
        if opening < connective.members[0] < closing:  # its argument stays in there with it
            arg2 = [word for word in arg2 if opening < word < closing] or arg2
    taken = {*arg2, *connective.members}
    arg1 = _words(connective.arg1) if connective.arg1 else ()
    return _trimmed(unit, (word for word in arg1 if word not in taken)), _trimmed(unit, arg2)


def _brackets(texts: Sequence[str], words: Iterable[int]) -> Iterator[Range]:
    """The pairs among the words."""
    opened: list[int] = []
    for word in words:
        if texts[word] in _OPENING:
            opened.append(word)
        elif texts[word] in _CLOSING and opened:
            yield opened.pop(), word


def _earlier(rows: Sequence[UnitFindings], index: int, nearest: int, furthest: int) -> Parts:
    """An Arg1 of earlier units. It takes in no heading."""
    first = last = index - nearest
    while first > index - furthest and not rows[first].unit.opens_section:
        first -= 1
    unit = rows[last].unit
    if first == last:
        part = rows[last].as_arg1
        return (part and _trimmed(unit, _words(part))) or _all_of(unit)
    return ((_all_of(rows[first].unit)[0][0], _all_of(unit)[0][1]),)


def _all_of(unit: Unit) -> Parts:
    return _trimmed(unit, range(unit.first, len(unit.words)))


def _words(span: Range) -> range:
    return range(span[0], span[1] + 1)


def _runs(words: Iterable[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for word in words:
        if not runs or runs[-1][-1] != word - 1:
            runs.append([])
        runs[-1].append(word)
    return runs


def _parts(unit: Unit, words: Iterable[int]) -> Parts:
    return tuple((unit.words[run[0]][0], unit.words[run[-1]][1]) for run in _runs(words))


def _trimmed(unit: Unit, words: Iterable[int]) -> Parts:
    """The same, with no punctuation at the edges of a part, nor half of a pair of brackets."""
    parts = []
    for run in _runs(words):
        paired = {word for pair in _brackets(unit.texts, run) for word in pair}
        if kept := [word for word in run if word in paired or unit.texts[word] not in _EDGE_MARKS]:
            parts.append((unit.words[kept[0]][0], unit.words[kept[-1]][1]))
    return tuple(parts)
