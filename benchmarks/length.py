"""Time against the length of one document: python -m benchmarks.length --data DIR

It fails if a document ten times as long takes more than twelve times as long.
"""

import json
import re
import resource
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import click

from benchmarks.harness import data_option, dtype_option, model_option, print_table
from bioextract.batch.annotation import Conversion, Job
from bioextract.card import find_model, read_card
from bioextract.formats.reading import read_strictly
from bioextract.plan import Request, make_plan

MOST_RATIO = 12
SHORT_RUNS = 2  # before the long run, and again after it: a shared machine's speed drifts


def kinds_of_text(data: Path, size: int) -> dict[str, str]:
    """Each has `size` characters, and goes on as it is when it is repeated."""
    abstracts = read_strictly(sorted((data / "pubmed").glob("*.jsonl.xz")))
    prose = "\n".join(document.text for document in islice(abstracts, size // 200 + 1))
    genes = "".join(f"{stem}{n}, " for n in range(1, 61) for stem in "IL- CD STAT CYP CDK".split())
    kinds = {
        "prose": prose,
        "one endless sentence": re.sub(r"[.?!:\n]", " ", prose),
        "lists of 300 genes": f"Imatinib and aspirin inhibit the expression of {genes}and KIT. ",
        "one endless word": re.sub(r"[\W_]", "", prose),
        "a word on each line": "\n".join(prose.split()),
        "brackets that never close": re.sub(r"[)\]]|\bthe ", "(", prose),
    }
    return {kind: (text * (size // len(text) + 1))[:size] for kind, text in kinds.items()}


def seconds(job: Job, text: str) -> float:
    """To read, annotate and render it."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "document.jsonl"
        path.write_text(json.dumps({"id": "1", "text": text}))
        start = time.perf_counter()
        job(list(read_strictly([path])))
        return time.perf_counter() - start


@click.command()
@data_option
@model_option
@dtype_option
@click.option("--characters", default=20_000, show_default=True, help="In the short document.")
@click.option("--kind", "chosen", multiple=True, help="A row's name; by default, all rows.")
def main(data: Path, model: str, dtype: str, characters: int, chosen: tuple[str, ...]) -> None:
    """The long document is the short one ten times over. Start-up is not counted."""
    plan = make_plan(read_card(find_model(model)), Request())
    job = Job(model, plan, "cpu", dtype, Conversion("jsonl"))
    kinds = kinds_of_text(data, characters)
    if unknown := set(chosen) - set(kinds):
        raise click.BadParameter(f"{min(unknown)!r} is not one of: {', '.join(kinds)}")
    seconds(job, kinds["prose"][:5000])
    ratios = []

    def rows() -> Iterator[list[object]]:
        for kind in chosen or kinds:
            before = [seconds(job, kinds[kind]) for _ in range(SHORT_RUNS)]
            long = seconds(job, kinds[kind] * 10)
            short = mean(before + [seconds(job, kinds[kind]) for _ in range(SHORT_RUNS)])
            ratios.append(long / short)
            yield [kind, short, long, long / short]

    sizes = [f"{size:,} characters, s" for size in (characters, 10 * characters)]
    print_table(["document", *sizes, "ratio"], rows())
    kibibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # as Linux counts it
    print(f"\nPeak memory: {kibibytes * 1024 / 1e6:.0f} MB")
    if max(ratios) > MOST_RATIO:
        raise click.ClickException("time grows faster than the length")


if __name__ == "__main__":
    main()
