"""Documents in, Documents out: prepare, forward, decode. It knows nothing of files or processes."""

from collections.abc import Iterator, Sequence

import torch

from bioextract.assembly import Assembly, Findings
from bioextract.discourse.findings import UnitFindings
from bioextract.discourse.prediction import link_units
from bioextract.document import Cause, Cut, Document
from bioextract.encoders.pieces import Batch, batches_by_length
from bioextract.entities.mentions import LIKELY
from bioextract.model import Model
from bioextract.passages import Passage, passages
from bioextract.plan import Plan
from bioextract.prediction import Predictor

BATCH_PIECES = {"cpu": 700, "cuda": 16_000}


class Pipeline:
    def __init__(self, model: Model, plan: Plan) -> None:
        self.model, self.plan = model, plan
        self.device = next(model.network.parameters()).device
        self.predictor = Predictor(model, plan, self.device)

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        """The first passages, which for most documents are the whole, are read together."""
        streams = [self.prepare(document) for document in documents]
        firsts = [next(stream) for stream in streams]
        return list(map(self._annotated, firsts, self.forward(firsts), streams))

    def _annotated(
        self, first: Passage, findings: list[Findings], rest: Iterator[Passage]
    ) -> Document:
        assembly = Assembly(first.document, self.plan)
        self.decode(first, findings, assembly)
        for passage in rest:
            if assembly.is_full:
                start = passage.split.segments[0].span[0]
                assembly.flag([Cut(start, len(passage.document.text), Cause.DOCUMENT)])
                break
            self.decode(passage, self.forward([passage], assembly.last_units)[0], assembly)
        return assembly.finish()

    def prepare(self, document: Document) -> Iterator[Passage]:
        return passages(document, self.model, self.plan)

    @torch.inference_mode()
    def forward(
        self, prepared: Sequence[Passage], earlier: Sequence[UnitFindings] = ()
    ) -> list[list[Findings]]:
        """The segments of all passages are batched by length, and regrouped by passage.

        `earlier` are the last units before the first passage, if that does not open its document.
        """
        findings = [[Findings(mentions) for mentions in item.given] for item in prepared]
        units: list[UnitFindings] = []
        for item, found in zip(prepared, findings, strict=True):
            for unit, connectives in item.units:
                found[unit.segment].discourse = row = UnitFindings(unit, connectives)
                units.append(row)
        flat = [
            (found[index], item.split.segments[index], pieces)
            for item, found in zip(prepared, findings, strict=True)
            for index, pieces in item.pieces.items()
        ]
        lengths = [pieces[0].size for *_, pieces in flat]
        for members in batches_by_length(lengths, BATCH_PIECES[self.device.type]):
            rows, parts, pieces = zip(*(flat[index] for index in members), strict=True)
            batches = [Batch.of(column, self.device) for column in zip(*pieces, strict=True)]
            self.predictor.fill(batches[0], batches[-1], parts, list(rows))
        if units and (network := self.model.network.discourse):
            link_units(network, [*earlier, *units])
        return findings

    def decode(self, passage: Passage, findings: list[Findings], assembly: Assembly) -> None:
        if self.plan.events and (policy := self.model.linear_policy):
            for index in passage.pieces:
                found, part = findings[index], passage.split.segments[index]
                found.graph = policy.predict(
                    passage.document.id, part, found.tags, found.tree, found.nodes(LIKELY)
                )
        assembly.add(passage.split, findings)
        assembly.flag(passage.cuts)
