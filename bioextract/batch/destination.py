"""Choosing where a command's results go, and making sure that nothing is harmed there."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Protocol

from bioextract.batch.order import Order
from bioextract.batch.output import Output
from bioextract.batch.output_per_input import OutputPerInput
from bioextract.batch.progress import Settings
from bioextract.batch.report import is_report
from bioextract.batch.single_output import SingleOutput
from bioextract.errors import BioextractError, UsageError
from bioextract.formats.brat_config import Declaration
from bioextract.formats.protection import has_content, spare_files, spare_inputs
from bioextract.formats.rejects import is_rejects_file


class Destination(Protocol):
    @property
    def continues(self) -> bool:
        """Whether this run may carry on from an earlier one, and so replace its side files."""

    def paths(self) -> list[Path | None]:
        """What will be written; None is stdout."""

    def agree(self, wanted: Settings, loose: Collection[str]) -> Settings:
        """The settings to run with. Those named in `loose` yield to an earlier run's."""

    def outputs(self) -> Iterator[Output | BioextractError]:
        """Each is still to be opened. An error stands for one that cannot be written."""

    def end(self) -> None: ...


def choose_destination(order: Order, declared: Iterable[Declaration] = ()) -> Destination:
    named = {"-o": order.output, "--rejects": order.rejects, "--report": order.report}
    for option, path in named.items():
        if path:
            spare_inputs(path, order.inputs, option)
    destination = OutputPerInput(order) if order.is_per_input else SingleOutput(order, declared)
    written = destination.paths()
    taken = {path.resolve() for path in (order.output, *written) if path}
    for option, is_ours in (("--rejects", is_rejects_file), ("--report", is_report)):
        if path := named[option]:
            if path.resolve() in taken and (path.is_file() or not path.exists()):
                raise UsageError(f"{option} {path} is written as other output too; choose another")
            if has_content(path) and not (order.force or (destination.continues and is_ours(path))):
                raise BioextractError(f"{path} exists already; add --force to overwrite it")
            taken.add(path.resolve())
            written.append(path)
    spare_files(written, order.input_files())
    return destination
