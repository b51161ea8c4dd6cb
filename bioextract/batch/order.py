"""What a command was asked to read and to write, apart from what it does to each document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bioextract.batch.shards import Shard
from bioextract.formats.reading import Source
from bioextract.formats.records import Record


@dataclass(frozen=True)
class Order:
    inputs: Sequence[Path]  # as they were named
    sources: Sequence[Source]  # of all shards
    output_format: str
    output: Path | None = None  # None: stdout
    is_per_input: bool = False  # whether it is a folder, with an output for each source
    keep: tuple[str, ...] = ()
    rejects: Path | None = None
    report: Path | None = None
    shard: Shard | None = None
    strict: bool = False
    force: bool = False
    resume: bool | None = None  # None where the command offers no --resume

    @cached_property
    def shard_of_chunks(self) -> Shard | None:
        """The shard, if it takes chunks of a single file. In a folder it takes files, even one."""
        return self.shard if len(self.sources) == 1 and not self.inputs[0].is_dir() else None

    def is_own(self, source: Source) -> bool:
        by_name = None if self.shard_of_chunks else self.shard
        return by_name is None or by_name.has_file(source.name.name)

    def records(self, sources: Iterable[Source]) -> Iterator[Record]:
        records = (record for source in sources for record in source.records())
        return self.shard_of_chunks.own_records(records) if self.shard_of_chunks else records

    def input_files(self) -> list[Path]:
        return [path for source in self.sources for path in source.files or (source.path,)]
