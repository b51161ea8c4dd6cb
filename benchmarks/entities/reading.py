"""The default output on abstracts that no corpus labels, laid out to be read."""

from collections import Counter

from benchmarks.harness import bioextract, print_table
from benchmarks.workshop import Workshop
from bioextract.formats import jsonl
from bioextract.formats.reading import read_strictly
from bioextract.training.corpora import read_split
from bioextract.training.recipe import Split

ABSTRACTS, STRIDE = 30, 50


def sample(shop: Workshop) -> None:
    """The default mentions of 30 PubMed abstracts"""
    documents = read_split(Split(["pubmed/part-00.jsonl.xz"]), shop.data)[::STRIDE][:ABSTRACTS]
    source, output = (shop.folder / f"sample.{name}.jsonl" for name in ("in", "out"))
    source.write_text("".join(map(jsonl.render, documents)), "utf-8")
    output.write_bytes(bioextract("run", source, "--layers", "entities", "--jobs", shop.jobs))
    types: Counter[str] = Counter()
    for document in read_strictly([output]):
        mentions = [(e.type, document.text[e.start : e.end]) for e in document.entities or ()]
        types.update(kind for kind, _ in mentions)
        print(f"\n{document.id}: {document.text.splitlines()[0]}")
        for kind in sorted({kind for kind, _ in mentions}):
            counts = Counter(text for own, text in mentions if own == kind)
            print(f"  {kind}: {' | '.join(f'{text} ({n})' for text, n in counts.items())}")
    print_table(["type", "mentions"], types.most_common())


TABLES = {"sample": sample}
