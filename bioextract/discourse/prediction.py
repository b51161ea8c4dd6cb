"""Running the discourse networks: on each batch of sentences, and then on whole documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from bioextract.discourse.inputs import Words, summaries
from bioextract.discourse.linker import BACK, layout_of
from bioextract.discourse.network import DiscourseNetwork
from bioextract.discourse.outline import Locator, Range, Unit
from bioextract.discourse.senses import likeliest
from bioextract.discourse.sentence import Reading, Verdicts
from bioextract.discourse.spans import best_ranges, range_scores
from bioextract.document import (
    ALTLEX,
    DISCOURSE_KINDS,
    EXPLICIT,
    IMPLICIT,
    NOREL,
    DiscourseRelation,
)

UNLISTED = -3.0  # stands for the judge's logit at a word that ends no phrase of the lexicon
CANDIDATE = -3.0  # the least mean logit at which an anchor is read
FLOOR = 0.1  # the least probability of a connective that is kept
ALTLEX_FROM = 0.3  # both networks seldom give an AltLex more than even odds


class Given(NamedTuple):
    relation: DiscourseRelation  # only its id and its connective are used
    anchor: int
    members: list[int]


class Connective(NamedTuple):
    members: list[int]
    probability: float
    sense: str
    sense_probability: float  # of its type
    sense2: str | None
    arg1: Range | None  # the best in its own unit, if Arg2 leaves room for one
    arg2: Range
    is_earlier: bool  # whether Arg1 is likelier to lie in an earlier unit
    given: DiscourseRelation | None


class Link(NamedTuple):
    """A unit's relation with those before it, should no connective state one."""

    kind: str
    sense: str | None
    probability: float
    furthest: int  # how many units back Arg1 starts; it ends one back


@dataclass
class UnitFindings:
    unit: Unit
    given: list[Given] | None = None
    connectives: list[Connective] = field(default_factory=list)
    as_arg1: Range | None = None  # for a later unit's relation; in doubt, that takes all of it
    altlex: Range = (0, 0)
    altlex_probability: float = 0.0
    view: Tensor | None = None
    link: Link | None = None
    reach: tuple[int, int] = (1, 1)  # how many units back a connective's Arg1 ends, and starts


def blank_findings(
    units: Sequence[Unit], given: Sequence[DiscourseRelation] | None
) -> list[UnitFindings]:
    findings = [UnitFindings(unit, None if given is None else []) for unit in units]
    if given:
        locator = Locator(units)
        for relation in given:
            placed = relation.kind == EXPLICIT and locator.connective(relation.connective)
            if placed and (own := findings[placed[0]].given) is not None:
                own.append(Given(relation, *placed[1:]))
    return findings


def read_sentences(network: DiscourseNetwork, words: Words, rows: Sequence[UnitFindings]) -> None:
    reading = network.sentences(words)
    chances, as_arg1 = range_scores(reading.as_arg1, words.is_free).softmax(1).max(1)
    for row, view, part, altlex, probability in zip(
        rows,
        network.linker.view(summaries(words)),
        as_arg1.masked_fill(chances < 0.5, -1).tolist(),
        best_ranges(reading.altlex, words.is_free).tolist(),
        reading.has_altlex.sigmoid().tolist(),
        strict=True,
    ):
        row.view, row.altlex_probability = view, probability
        row.as_arg1 = divmod(part, words.heads.shape[1]) if part >= 0 else None
        row.altlex = tuple(altlex)
    if rows[0].given is None:
        _find_connectives(network, reading, rows)
    elif given := [(index, item) for index, row in enumerate(rows) for item in row.given or ()]:
        at, anchors = words.heads.new_tensor([(i, item.anchor) for i, item in given]).unbind(1)
        verdicts = _verdicts(network, reading, rows, at, anchors)
        members = torch.zeros_like(words.is_free[at])
        for mask, (_, item) in zip(members, given, strict=True):
            mask[item.members] = True
        relations = [item.relation for _, item in given]
        _fill(network, words, rows, at, verdicts, members, [1.0] * len(given), relations)


def _verdicts(
    network: DiscourseNetwork,
    reading: Reading,
    rows: Sequence[UnitFindings],
    at: Tensor,
    anchors: Tensor,
) -> Verdicts:
    sections = at.new_tensor(network.section_ids([row.unit for row in rows]))
    verdicts: Verdicts = network.connectives(reading, at, anchors, sections[at])
    return verdicts


def _find_connectives(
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

    positions = torch.arange(judged.shape[1], device=at.device)
    firsts = positions.repeat(len(rows), 1)
    firsts[phrases[:, 0], phrases[:, 2]] = phrases[:, 1]
    listed = (positions >= firsts[at, anchors, None]) & (positions <= anchors[:, None])
    members = (verdicts.members + 2 * listed > 0) & words.is_free[at]
    members |= positions == anchors[:, None]
    _fill(network, words, rows, at, verdicts, members, logits.sigmoid().tolist(), [None] * len(at))
    for row in rows:
        row.connectives = _apart(row.connectives)


def _fill(
    network: DiscourseNetwork,
    words: Words,
    rows: Sequence[UnitFindings],
    at: Tensor,
    verdicts: Verdicts,
    members: Tensor,
    probabilities: list[float],
    given: Sequence[DiscourseRelation | None],
) -> None:
    """Arg2 is chosen first. Arg1 starts and ends outside it, and may so enclose it."""
    positions = torch.arange(members.shape[1], device=at.device)
    for_arg2 = words.is_free[at] & ~members
    arg2 = best_ranges(verdicts.arg2, for_arg2)
    for_arg1 = for_arg2 & ((positions < arg2[:, :1]) | (positions > arg2[:, 1:]))
    arg1 = best_ranges(verdicts.arg1, for_arg1)
    flags = torch.stack([for_arg1.any(1), for_arg2.any(1), verdicts.is_earlier > 0], 1)
    table = torch.cat([at[:, None], arg1, arg2, flags], 1).tolist()
    firsts, seconds = verdicts.senses.softmax(1).tolist(), verdicts.second_senses.argmax(1).tolist()
    senses, masks = network.labels.senses, members.tolist()
    for index, (row, start1, end1, start2, end2, has_arg1, has_arg2, is_earlier) in enumerate(
        table
    ):
        if probabilities[index] < FLOOR or not has_arg2:
            continue
        own = [word for word, is_member in enumerate(masks[index]) if is_member]
        counts = network.lexicon.senses([rows[row].unit.texts[word] for word in own])
        sense, probability = likeliest(
            _mixed(dict(zip(senses, firsts[index], strict=True)), counts)
        )
        second = [None, *senses][seconds[index]]
        rows[row].connectives.append(
            Connective(
                *(own, probabilities[index], sense, probability),
                sense2=None if second == sense else second,
                arg1=(start1, end1) if has_arg1 else None,
                arg2=(start2, end2),
                is_earlier=bool(is_earlier),
                given=given[index],
            )
        )


def _mixed(predicted: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, float]:
    """A connective's senses in the corpus have up to half the say, the more the commoner it is."""
    total = sum(counts.values())
    whole = 1 + total / (total + 1)
    return {s: (p + counts.get(s, 0) / (total + 1)) / whole for s, p in predicted.items()}


def _apart(connectives: list[Connective]) -> list[Connective]:
    """Of those that share a word, such as "in contrast" and "in contrast to", the likelier."""
    kept: list[Connective] = []
    taken: set[int] = set()
    for connective in sorted(connectives, key=lambda c: -c.probability):
        if taken.isdisjoint(connective.members):
            kept.append(connective)
            taken.update(connective.members)
    return sorted(kept, key=lambda connective: connective.members)


def link_units(network: DiscourseNetwork, rows: Sequence[UnitFindings]) -> None:
    """`rows` are the units of whole documents, once `read_sentences` has seen them all."""
    views = torch.stack([row.view for row in rows if row.view is not None])
    units = [row.unit for row in rows]
    links = network.linker(views, layout_of(units, network.section_ids(units), views.device))
    explicit, others = DISCOURSE_KINDS.index(EXPLICIT), [IMPLICIT, ALTLEX, NOREL]
    columns = [DISCOURSE_KINDS.index(kind) for kind in others]
    for row, reach, kinds, senses, furthest in zip(
        rows,
        links.arg1[:, explicit].argmax(1).tolist(),
        links.kinds[:, columns].softmax(1).tolist(),
        links.senses[:, columns].softmax(2).tolist(),
        links.arg1[:, columns, :BACK].argmax(2).tolist(),
        strict=True,
    ):
        row.reach = reach // BACK + 1, reach % BACK + 1
        if row.unit.opens_paragraph or not row.unit.opens_sentence:
            continue
        _, altlex, norel = kinds
        kind = ALTLEX if (altlex + row.altlex_probability) / 2 > ALTLEX_FROM else IMPLICIT
        chosen = others.index(kind)
        sense, probability = likeliest(
            dict(zip(network.labels.senses, senses[chosen], strict=True))
        )
        row.link = Link(kind, sense, (1 - norel) * probability, furthest[chosen] + 1)
        if norel > row.link.probability:
            row.link = Link(NOREL, None, norel, 1)
