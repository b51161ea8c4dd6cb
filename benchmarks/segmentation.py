"""Sentences, words and token boundaries: python -m benchmarks.segmentation --data DIR

With --libraries, the existing splitters and tokenizers are measured on the same text.
"""

import html
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

import click

from benchmarks.harness import data_option, print_table
from bioextract.document import Document, Span
from bioextract.formats.reading import read_strictly
from bioextract.scoring.counts import Counts, percent
from bioextract.text.markup import plain_text
from bioextract.text.segments import segment
from bioextract.training.corpora import read_split
from bioextract.training.recipe import Split

Splitter = Callable[[str], tuple[list[str], list[str]]]  # text -> its sentences, its words

TREEBANK = "corpora/genia-treebank"
CORPORA = (
    *("chemprot", "drugprot", "genia-term/GENIAcorpus3.02.xml"),
    *("ge09", "ge11", "ge13", "cg13", "pc13", "epi11", "id11"),
)


def ours(text: str) -> tuple[list[str], list[str]]:
    split = segment(Document("", text))
    words = [word for part in split.segments for word in part.words]
    return [text[a:b] for a, b in split.sentences], [text[a:b] for a, b in words]


def library_splitters(data: Path) -> dict[str, Splitter]:
    import pysbd
    from nltk.tokenize import PunktSentenceTokenizer, TreebankWordTokenizer
    from syntok import segmenter

    train = read_strictly(
        [data / "corpora/ge09/train", data / "corpora/chemprot/chemprot_training"]
    )
    punkt = PunktSentenceTokenizer("\n\n".join(document.text for document in train))

    def with_nltk(text: str) -> tuple[list[str], list[str]]:
        sentences = punkt.tokenize(text)
        words = [word for line in sentences for word in TreebankWordTokenizer().tokenize(line)]
        return sentences, ['"' if word in ("``", "''") else word for word in words]

    def with_syntok(text: str) -> tuple[list[str], list[str]]:
        starts = [[t.offset for t in s] for part in segmenter.analyze(text) for s in part]
        words = pairwise([*(start for sentence in starts for start in sentence), len(text)])
        sentences = pairwise([*(sentence[0] for sentence in starts), len(text)])
        return [text[a:b] for a, b in sentences], [text[a:b] for a, b in words]

    return {
        "NLTK: Punkt trained on abstracts, Treebank words": with_nltk,
        "syntok": with_syntok,
        "pySBD": lambda text: (pysbd.Segmenter(clean=False).segment(text), []),
    }


def _positions(parts: list[str]) -> set[Span]:
    """Where the parts lie once spaces are taken out, which needs no offsets from a library."""
    sizes = [len("".join(plain_text(html.unescape(part)).text.split())) for part in parts]
    return set(pairwise(accumulate(filter(None, sizes), initial=0)))


def _compare(predicted: list[str], gold: list[str]) -> Counts:
    ours, theirs = _positions(predicted), _positions(gold)
    return Counts(len(theirs), len(ours & theirs), len(ours), len(ours & theirs))


def treebank_f1(data: Path, split: str, splitter: Splitter) -> tuple[float, float | str]:
    """Sentence and word F1 on the raw abstracts, each with its lines joined by spaces."""
    gold_words: dict[str, list[str]] = defaultdict(list)
    trees = Split([f"{TREEBANK}/{split}.conllu"], pmids=f"{TREEBANK}/{split}_per_sentence.pmids")
    for tree in read_split(trees, data):
        assert tree.syntax is not None
        gold_words[tree.id] += [tree.text[start:end] for start, end in tree.syntax.words]
    sentences, words = Counts(), Counts()
    for path in sorted((data / TREEBANK / "raw" / split).glob("*.txt")):
        lines = path.read_text("utf-8").splitlines()
        found_sentences, found_words = splitter(" ".join(lines))
        sentences += _compare(found_sentences, lines)
        words += _compare(found_words, gold_words[path.stem])
    return sentences.f1, words.f1 if words.predicted else ""


def boundary_rows(data: Path) -> Iterator[list[object]]:
    for name in CORPORA:
        total = aligned = 0
        for document in read_strictly([data / "corpora" / name], ["entities"]):
            tokens = [token for part in segment(document).segments for token in part.tokens]
            starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
            mentions = document.entities or ()
            total += len(mentions)
            aligned += sum(mention.start in starts and mention.end in ends for mention in mentions)
        yield [name.partition("/")[0], f"{total:,}", percent(aligned, total)]


def report(data: Path, libraries: bool) -> None:
    splitters = {"bioextract": ours} | (library_splitters(data) if libraries else {})
    rows = (
        [name, *treebank_f1(data, "dev", splitter), *treebank_f1(data, "test", splitter)]
        for name, splitter in splitters.items()
    )
    print_table(["splitter", "dev sentences", "dev words", "test sentences", "test words"], rows)
    print_table(["corpus", "gold mentions", "% on token boundaries"], boundary_rows(data))


@click.command()
@data_option
@click.option("--libraries", is_flag=True)
def main(data: Path, libraries: bool) -> None:
    report(data, libraries)


if __name__ == "__main__":
    main()
