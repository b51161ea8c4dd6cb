"""Running the discourse networks: on each batch of sentences, and then on whole documents."""

from collections.abc import Sequence

import torch

from bioextract.discourse.connectives import find_connectives, read_given
from bioextract.discourse.findings import Link, UnitFindings
from bioextract.discourse.inputs import Words, summaries
from bioextract.discourse.linker import BACK, layout_of
from bioextract.discourse.network import DiscourseNetwork
from bioextract.discourse.senses import likeliest
from bioextract.discourse.spans import best_ranges, range_scores
from bioextract.document import ALTLEX, DISCOURSE_KINDS, EXPLICIT, IMPLICIT, NOREL

ALTLEX_FROM = 0.3  # both networks seldom give an AltLex more than even odds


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
    if rows[0].given is not None:
        read_given(network, reading, rows)
    elif EXPLICIT in network.labels.kinds:
        find_connectives(network, reading, rows)


def link_units(network: DiscourseNetwork, rows: Sequence[UnitFindings]) -> None:
    """`rows` are the units of whole passages, once `read_sentences` has seen them all."""
    views = torch.stack([row.view for row in rows if row.view is not None])
    units = [row.unit for row in rows]
    links = network.linker(views, layout_of(units, network.section_ids(units), views.device))
    explicit, others = DISCOURSE_KINDS.index(EXPLICIT), [IMPLICIT, ALTLEX, NOREL]
    labels, known = network.labels, network.labels.kinds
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
        is_altlex = ALTLEX in known and (altlex + row.altlex_probability) / 2 > ALTLEX_FROM
        if (kind := ALTLEX if is_altlex else IMPLICIT) in known:
            chosen = others.index(kind)
            sense, certainty = likeliest(dict(zip(labels.senses, senses[chosen], strict=True)))
            row.link = Link(kind, sense, (1 - norel) * certainty, furthest[chosen] + 1)
        if NOREL in known and norel > (row.link.probability if row.link else 0.5):
            row.link = Link(NOREL, None, norel, 1)
