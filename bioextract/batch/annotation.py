"""The job that a worker does on a chunk. Only a process that annotates imports torch."""

import ctypes
import os
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bioextract.allocator import keep_freed_memory
from bioextract.batch.chunks import CHUNK_CHARACTERS, chunks
from bioextract.batch.workers import ONE_THREAD, ordered_map
from bioextract.document import Document
from bioextract.formats.records import Record, Rejected
from bioextract.formats.rendering import Rendered, render
from bioextract.plan import Plan

if TYPE_CHECKING:
    from bioextract.pipeline import Pipeline

GPU_CHUNK_CHARACTERS = 20 * CHUNK_CHARACTERS

_loaded: list[tuple["Job", "Pipeline"]] = []  # this process's one pipeline


@dataclass(frozen=True)
class Job:
    model: Path
    plan: Plan
    device: str
    dtype: str
    output_format: str

    def __call__(self, chunk: list[Record]) -> list[Rendered | Rejected]:
        documents = [record for record in chunk if isinstance(record, Document)]
        annotated = iter(self.pipeline()(documents) if documents else ())
        return [
            record if isinstance(record, Rejected) else render(next(annotated), self.output_format)
            for record in chunk
        ]

    def pipeline(self) -> "Pipeline":
        if not _loaded or _loaded[0][0] != self:
            _loaded[:] = [(self, self._load())]
        return _loaded[0][1]

    def _load(self) -> "Pipeline":
        os.environ.update(ONE_THREAD)
        import torch

        from bioextract.encoders.precision import choose_dtype, find_device, lower_precision
        from bioextract.model import load_model
        from bioextract.pipeline import Pipeline

        torch.set_num_threads(1)
        keep_freed_memory()
        device = find_device(self.device)
        dtype = choose_dtype(self.dtype, device)
        model = load_model(self.model).to(device)
        for part in filter(None, (model, model.separate_parser)):
            lower_precision(part.network.encoder, dtype)
        return Pipeline(model, self.plan)


def settle_device(name: str) -> str:
    """Resolve `auto`, and refuse a GPU that is not there. Without a driver, torch is not needed."""
    if name == "cpu" or (name == "auto" and not _has_cuda_driver()):
        return "cpu"
    from bioextract.encoders.precision import find_device

    return str(find_device(name))


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


def annotate(
    records: Iterable[Record], job: Job, jobs: int
) -> Generator[list[Rendered | Rejected], None, None]:
    """The results, chunk by chunk, in input order. A GPU is driven by this process alone."""
    if job.device == "cpu":
        return ordered_map(job, chunks(records), jobs)
    return ordered_map(job, chunks(records, GPU_CHUNK_CHARACTERS), 1)
