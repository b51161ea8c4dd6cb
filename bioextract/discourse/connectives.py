"""Decoding the explicit connectives of a batch of sentences, with their arguments and senses."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from bioextract.discourse.findings import Connective, UnitFindings
from bioextract.discourse.inputs import Words
from bioextract.discourse.lexicon import Lexicon
from bioextract.discourse.network import DiscourseNetwork
from bioextract.discourse.outline import Unit
from bioextract.discourse.senses import likeliest
from bioextract.discourse.sentence import Reading, Verdicts
from bioextract.discourse.spans import IMPOSSIBLE, best_ranges
from bioextract.document import DiscourseRelation

UNLISTED = -3.0  # stands for the judge's logit at a word that ends no phrase of the lexicon
CANDIDATE = -3.0  # the least mean logit at which an anchor is read
UNSEEN = 0.01  # the count of a sense that a connective never had
LISTED = 4.0  # added to the logit of a word of the lexicon's phrase, as part of the connective
FLOOR = 0.1  # the least probability of a connective that is kept
WORD_BUDGET = 8192  # in one call of the reader, which reads a sentence again for each anchor


class _Candidate(NamedTuple):
    members: list[int]
    probability: float
    given: DiscourseRelation | None = None


def read_given(network: DiscourseNetwork, reading: Reading, rows: Sequence[UnitFindings]) -> None:
    given = [(index, item) for index, row in enumerate(rows) for item in row.given or ()]
    if not given:
        return
    words = reading.words
    at, anchors = words.heads.new_tensor([(i, item.anchor) for i, item in given]).unbind(1)
    verdicts = _verdicts(network, reading, rows, at, anchors)
    candidates = [_Candidate(item.members, 1.0, item.relation) for _, item in given]
    _fill(network, words, rows, at, verdicts, candidates)


def find_connectives(
    network: DiscourseNetwork, reading: Reading, rows: Sequence[UnitFindings]
) -> None:
    """The judge has half the say on an anchor, and each of the two readers a quarter."""
    words = reading.words
    phrases, slots, values = network.phrases(words, [row.unit for row in rows])
    judged = torch.full_like(reading.anchors, UNLISTED)
    judged[phrases[:, 0], phrases[:, 2]] = network.judge(slots, values)
    at, anchors = (judged + reading.anchors > 2 * CANDIDATE).nonzero().unbind(1)
    if not len(at):
        return
    verdicts = _verdicts(network, reading, rows, at, anchors)
    logits = (2 * judged[at, anchors] + reading.anchors[at, anchors] + verdicts.is_connective) / 4

    firsts = {(row, last): first for row, first, last, _ in phrases.tolist()}
    of_words = verdicts.members.masked_fill(~words.is_free[at], IMPOSSIBLE)
    candidates = [
        _Candidate(
            _members(
                network.lexicon, rows[row].unit, own, firsts.get((row, anchor), anchor), anchor
            ),
            probability,
        )
        for row, anchor, own, probability in zip(
            *(c.tolist() for c in (at, anchors, of_words, logits.sigmoid())), strict=True
        )
    ]
    _fill(network, words, rows, at, verdicts, candidates)
    for row in rows:
        row.connectives = _apart(_with_then(row.connectives, row.unit.texts))


def _verdicts(
    network: DiscourseNetwork,
    reading: Reading,
    rows: Sequence[UnitFindings],
    at: Tensor,
    anchors: Tensor,
) -> Verdicts:
    sections = at.new_tensor(network.section_ids([row.unit for row in rows]))
    size = max(1, WORD_BUDGET // reading.anchors.shape[1])
    groups = [
        network.connectives(reading, own, words, sections[own])
        for own, words in zip(at.split(size), anchors.split(size), strict=True)
    ]
    return Verdicts(*map(torch.cat, zip(*groups, strict=True)))


def _members(
    lexicon: Lexicon, unit: Unit, logits: list[float], listed: int, anchor: int
) -> list[int]:
    """A connective's words. `listed` is where the lexicon's phrase that ends at the anchor starts.

    Modifiers may come before it: "two days after". It has a gap only if the lexicon knows it so.
    """
    first = anchor
    while first > 0 and logits[first - 1] > (-LISTED if first > listed else 0):
        first -= 1
    own = list(range(first, anchor + 1))
    whole = own + [word for word in range(anchor + 1, len(unit.texts)) if logits[word] > 0]
    return whole if " ".join(unit.texts[word] for word in whole) in lexicon.connectives else own


def _fill(
    network: DiscourseNetwork,
    words: Words,
    rows: Sequence[UnitFindings],
    at: Tensor,
    verdicts: Verdicts,
    candidates: list[_Candidate],
) -> None:
    """Arg2 is chosen first. Arg1 starts and ends outside it, and may so enclose it."""
    for_arg2 = words.is_free[at]
    places = [(index, word) for index, c in enumerate(candidates) for word in c.members]
    for_arg2[at.new_tensor(places).unbind(1)] = False
    positions = torch.arange(for_arg2.shape[1], device=at.device)
    arg2 = best_ranges(verdicts.arg2, for_arg2)
    for_arg1 = for_arg2 & ((positions < arg2[:, :1]) | (positions > arg2[:, 1:]))
    arg1 = best_ranges(verdicts.arg1, for_arg1)
    flags = torch.stack([for_arg1.any(1), for_arg2.any(1), verdicts.is_earlier > 0], 1)
    table = torch.cat([at[:, None], arg1, arg2, flags], 1).tolist()
    firsts, seconds = verdicts.senses.softmax(1).tolist(), verdicts.second_senses.argmax(1).tolist()
    senses = network.labels.senses
    for candidate, cells, first, second in zip(candidates, table, firsts, seconds, strict=True):
        row, start1, end1, start2, end2, has_arg1, has_arg2, is_earlier = cells
        if candidate.probability < FLOOR or not has_arg2:
            continue
        counts = network.lexicon.senses([rows[row].unit.texts[word] for word in candidate.members])
        sense, certainty = likeliest(_mixed(dict(zip(senses, first, strict=True)), counts))
        sense2 = [None, *senses][second]
        rows[row].connectives.append(
            Connective(
                candidate.members,
                candidate.probability,
                sense,
                certainty,
                sense2=None if sense2 == sense else sense2,
                arg1=(start1, end1) if has_arg1 else None,
                arg2=(start2, end2),
                is_earlier=bool(is_earlier),
                given=candidate.given,
            )
        )


def _mixed(predicted: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    """The senses that a connective had in the corpus, reweighted by the network's reading."""
    weights = {s: (p + 1e-4) ** 0.5 * (counts.get(s, 0) + UNSEEN) for s, p in predicted.items()}
    total = sum(weights.values())
    return {sense: weight / total for sense, weight in weights.items()}


def _with_then(connectives: list[Connective], texts: list[str]) -> list[Connective]:
    """A "then" that opens the main clause of an "if" is part of it, and as likely as either."""
    thens = {c.members[0]: c for c in connectives if [texts[w] for w in c.members] == ["then"]}
    joined = list(connectives)
    for index, own in enumerate(connectives):
        if texts[own.members[-1]] != "if":
            continue
        after = own.arg2[1] + 1
        if then := thens.get(after + (texts[after : after + 1] == [","])):
            probability = max(own.probability, then.probability)
            joined[index] = own._replace(
                members=own.members + then.members, probability=probability
            )
    return joined


def _apart(connectives: list[Connective]) -> list[Connective]:
    """Of those that share a word, such as "in contrast" and "in contrast to", the likelier."""
    kept: list[Connective] = []
    taken: set[int] = set()
    for connective in sorted(connectives, key=lambda c: (-c.probability, c.members)):
        if taken.isdisjoint(connective.members):
            kept.append(connective)
            taken.update(connective.members)
    return sorted(kept, key=lambda connective: connective.members)
