"""Speed on the benchmark abstracts: python -m benchmarks.speed --data DIR

Run it on an idle machine. It fails if the output depends on --jobs, or if an offset is wrong.
"""

import json
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import torch
import transformers
from tokenizers import Tokenizer

from benchmarks.harness import bioextract, data_option, dtype_option, model_option, print_table
from bioextract.allocator import keep_freed_memory
from bioextract.card import find_model, read_card
from bioextract.encoders.pieces import batches_by_length
from bioextract.encoders.precision import choose_dtype
from bioextract.formats.reading import read_strictly
from bioextract.formats.records import numbered_lines
from bioextract.model import TOKENIZER
from bioextract.text.segments import segment

BATCH_PIECES = 700
WITHOUT_DISCOURSE = "entities,relations,events"


def bare_forward(source: str, sentences: list[str]) -> tuple[float, int]:
    """The seconds of the stock encoder's forward passes alone, on one core; and its pieces."""
    torch.set_num_threads(1)
    keep_freed_memory()  # as bioextract does, so that the comparison is fair
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    encoder = transformers.AutoModel.from_pretrained(source, dtype=torch.float32).eval()
    ids = tokenizer(sentences, truncation=True, max_length=512)["input_ids"]
    batches = [
        tokenizer.pad({"input_ids": [ids[index] for index in members]}, return_tensors="pt")
        for members in batches_by_length([len(row) for row in ids], BATCH_PIECES)
    ]
    with torch.inference_mode():
        encoder(**batches[0])
        started = time.perf_counter()
        for batch in batches:
            encoder(**batch)
    return time.perf_counter() - started, sum(map(len, ids))


def check_offsets(output: bytes) -> int:
    """The number of mentions and triggers, each of which must slice to its own text."""
    checked = 0
    for line in output.split(b"\n")[:-1]:
        record = json.loads(line)
        for span in record["entities"] + [event["trigger"] for event in record["events"]]:
            if record["text"][span["start"] : span["end"]] != span["text"]:
                raise click.ClickException(f"wrong offsets in {record['id']}: {span}")
            checked += 1
    return checked


@click.command()
@data_option
@model_option
@dtype_option
@click.option("--abstracts", default=2000, show_default=True)
def main(data: Path, model: str, dtype: str, abstracts: int) -> None:
    folder = find_model(model)
    dtype = choose_dtype(dtype, torch.device("cpu"))
    seconds, outputs = {}, set()
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "benchmark.jsonl"
        lines = islice(numbered_lines(data / "pubmed/part-00.jsonl.xz"), abstracts)
        path.write_bytes(b"".join(line + b"\n" for _, line in lines))
        sentences = [p.text for d in read_strictly([path]) for p in segment(d).segments]
        bare, stock_pieces = bare_forward(read_card(folder).encoder["source"], sentences)
        seconds["the stock encoder's bare forward pass, fp32, one core"] = bare
        for flags in (f"--jobs 1 --layers {WITHOUT_DISCOURSE}", "--jobs 1", "--jobs 2"):
            started = time.perf_counter()
            options = ["--model", model, "--device", "cpu", "--dtype", dtype, *flags.split()]
            output = bioextract("run", path, *options)
            seconds[f"`run {flags}`, {dtype}, with start-up"] = time.perf_counter() - started
            if "--layers" not in flags:
                outputs.add(output)

    print_table(
        ["", "seconds", "abstracts a second", "against the bare pass"],
        ([name, round(taken), abstracts / taken, bare / taken] for name, taken in seconds.items()),
    )
    if len(outputs) > 1:
        raise click.ClickException("--jobs 1 and --jobs 2 gave different bytes")
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    pieces = sum(len(encoding.ids) for encoding in tokenizer.encode_batch(sentences))
    print(
        f"\nThe same bytes for both; {check_offsets(outputs.pop()):,} offsets slice to their text."
    )
    print(f"{pieces:,} pieces, against {stock_pieces:,} in the stock vocabulary.")
    print(f"{torch.cpu.get_capabilities()['cpu_name']}, torch {torch.__version__}")


if __name__ == "__main__":
    main()
