"""The jobs that a worker does on a chunk. Only a process that annotates imports torch."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bioextract import __version__
from bioextract.allocator import FEW_CACHED_KERNELS, keep_freed_memory
from bioextract.batch.fingerprints import model_checksum
from bioextract.batch.processes import ONE_THREAD
from bioextract.card import find_model
from bioextract.document import Document
from bioextract.errors import BioextractError
from bioextract.formats.rendering import Rendered, render
from bioextract.plan import Plan

if TYPE_CHECKING:
    from bioextract.pipeline import Pipeline

_loaded: list[tuple["Job", "Pipeline"]] = []  # this process's one pipeline


@dataclass(frozen=True)
class Conversion:
    output_format: str
    keep: tuple[str, ...] = ()

    def __call__(self, documents: list[Document]) -> list[Rendered]:
        return [render(document, self.output_format, self.keep) for document in documents]


@dataclass(frozen=True)
class Job:
    model: str | Path  # a shipped model goes by its name, since each machine has its own copy
    plan: Plan
    device: str
    dtype: str
    conversion: Conversion
    checksum: str | None = None  # that the model must have
    version: str = __version__

    def __call__(self, documents: list[Document]) -> list[Rendered]:
        return self.conversion(self.pipeline()(documents))

    def pipeline(self) -> "Pipeline":
        if not _loaded or _loaded[0][0] != self:
            _loaded[:] = [(self, self._load())]
        return _loaded[0][1]

    def _load(self) -> "Pipeline":
        folder = find_model(str(self.model))
        if self.version != __version__:
            raise BioextractError(f"a worker has bioextract {__version__}, not {self.version}")
        if self.checksum and self.checksum != model_checksum(folder):
            raise BioextractError(f"the model in {folder} is not the one that this run began with")
        os.environ.update(ONE_THREAD | FEW_CACHED_KERNELS)
        import torch

        from bioextract.encoders.precision import choose_dtype, find_device, lower_precision
        from bioextract.model import load_model
        from bioextract.pipeline import Pipeline

        torch.set_num_threads(1)
        keep_freed_memory()
        device = find_device(self.device)
        dtype = choose_dtype(self.dtype, device)
        model = load_model(folder).to(device)
        for part in filter(None, (model, model.separate_parser)):
            lower_precision(part.network.encoder, dtype)
        return Pipeline(model, self.plan)


class Hardware(NamedTuple):
    device: str
    dtype: str
    torch: str = ""  # its version

    def settled(self) -> "Hardware":
        """What `auto` means where this is called. One worker answers for all."""
        import torch

        from bioextract.encoders.precision import choose_dtype, find_device

        device = find_device(self.device)
        return Hardware(str(device), choose_dtype(self.dtype, device), str(torch.__version__))
