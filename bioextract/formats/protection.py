"""Keeping output away from the inputs, and from output of another format."""

import os
import stat
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from bioextract.errors import BioextractError, UsageError
from bioextract.formats import biodrb, bionne, brat, brat_config, standoff
from bioextract.formats.records import STDIN
from bioextract.formats.writing import FOLDER_FORMATS

_SUFFIXES = {*standoff.SUFFIXES, *brat.SUFFIXES, biodrb.SUFFIX}


def holds_output(folder: Path, output_format: str) -> bool:
    """Whether the folder has files of this format. Those of another are an error."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; --format {output_format} writes a folder")
    configs = brat_config.FILES if output_format == "brat" else ()
    found = {p.suffix for p in folder.glob("*") if p.suffix in _SUFFIXES or p.name in configs}
    if others := found & _SUFFIXES - set(FOLDER_FORMATS[output_format]):
        raise BioextractError(
            f"{folder} holds {min(others)} files, which would be mixed up with {output_format} "
            "output; choose another -o"
        )
    trees = [tree for tree in (biodrb.ANNOTATIONS, biodrb.TEXTS) if _holds_files(folder / tree)]
    if trees and output_format != "biodrb":
        raise BioextractError(
            f"{folder} holds BioDRB's {trees[0]}, which would be mixed up with {output_format} "
            "output; choose another -o"
        )
    return bool(found or trees)


def _holds_files(folder: Path) -> bool:
    return any(path.is_file() for path in folder.rglob("*"))


def spare_inputs(output: Path, inputs: Sequence[Path], option: str) -> None:
    target = output.resolve()
    for path in (*inputs, *filter(None, map(biodrb.texts_read_with, inputs))):
        if path == STDIN:
            clash = output.is_file() and os.path.samestat(output.stat(), os.fstat(0))
        elif path.is_dir():
            clash = target.is_relative_to(path.resolve())
        else:
            beside = path.suffix in _SUFFIXES and target == path.resolve().parent
            unnamed = any(target.is_relative_to(p.resolve()) for p in _read_with(path))
            clash = beside or unnamed or (output.exists() and output.samefile(path))
        if clash:
            raise UsageError(
                f"writing to {output} would change the input {path}; choose another {option}"
            )


def _read_with(path: Path) -> list[Path]:
    """The files and folders that are read along with this file."""
    if path.suffix in _SUFFIXES:
        return [part for suffix in _SUFFIXES if (part := path.with_suffix(suffix)).exists()]
    return bionne.parts(table) if (table := bionne.entity_table(path)) else []


def spare_files(outputs: Iterable[Path | None], files: Iterable[Path]) -> None:
    """Also catches an input under another name, as by a link. An output of None is stdout."""
    written = {key: output for output in outputs if (key := _identity(output))}
    for path in files if written else ():
        if (key := _identity(path)) in written:
            raise UsageError(f"writing to {written[key] or 'stdout'} would change the input {path}")


def _identity(path: Path | None) -> tuple[int, int] | None:
    try:
        found = os.stat(sys.stdout.fileno() if path is None else 0 if path == STDIN else path)
    except OSError:
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
