"""The tables of Prasad et al. (2011). Every figure in a column headed "paper" is quoted from it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from statistics import mean

from benchmarks.discourse.corpus import DEV, TEST, Connective, connectives_of, read_papers
from benchmarks.discourse.distributions import ambiguous, has_imrad, senses_by_segment
from benchmarks.discourse.lookup import SCENARIOS, SEED, evaluate, folds, growing
from benchmarks.harness import print_table
from benchmarks.workshop import Workshop
from bioextract.discourse.senses import LEVELS
from bioextract.document import DISCOURSE_KINDS, Document
from bioextract.scoring.counts import percent

CLASSIFIED = ("class", "type")
DRAWS = 20  # 276 connectives are so few that one draw's curve is mostly chance

PAPER_OVERALL = {
    ("class", "first"): "accuracy 90.9, macro F1 91",
    ("type", "first"): "accuracy 69.2, macro F1 28, majority 23.5",
}
PAPER_BY_SENSE = {
    "class": {"Contingency": "precision 82", "Temporal": "recall 75"},
    "type": {"Cause": "F1 81", "Conjunction": "F1 97", "Temporal": "F1 94"},
}
PAPER_CURVE = {1888: "90.6"}
PAPER_AMBIGUITY = {"type": "27 with 1,328 tokens"}
PAPER_RELATIONS, PAPER_IN_SEGMENTS = "5,859", "3,953"


def paper(shop: Workshop) -> None:
    """The experiments of the BioDRB paper"""
    papers = read_papers(shop.data)
    connectives = connectives_of(papers)
    print("\nThe classifier is a look-up of each connective's most frequent sense, not SLIPPER.")
    print("The experiments on the PDTB are left out: its licence does not let us use it.")
    _kinds(papers)
    _cross_validation(connectives)
    _by_sense(connectives)
    _learning_curve(connectives)
    _fixed_split(connectives)
    _ambiguity(connectives)
    _segments(papers)


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}")
    print_table(headings, ([f"{c:,}" if isinstance(c, int) else c for c in row] for row in rows))


def _kinds(papers: Sequence[Document]) -> None:
    counts = Counter(relation.kind for one in papers for relation in one.discourse or ())
    rows = [(kind, counts[kind], "") for kind in DISCOURSE_KINDS]
    rows.append(("all", counts.total(), PAPER_RELATIONS))
    _table("Relations by kind (Table 3)", ["kind", "relations", "paper"], rows)


def _cross_validation(connectives: Sequence[Connective]) -> None:
    rows = []
    for level, scenario in product(CLASSIFIED, SCENARIOS):
        mixed, apart = (evaluate(folds(connectives, by), level, scenario) for by in (False, True))
        figures = mixed.majority, mixed.accuracy, mixed.macro_f1, apart.accuracy, apart.macro_f1
        quoted = PAPER_OVERALL.get((level, scenario), "")
        rows.append((level, scenario, mixed.tally.total.gold, *figures, quoted))
    headings = ["level", "sense", "instances", "majority", "accuracy", "macro F1"]
    headings += ["accuracy, folds by article", "macro F1, folds by article", "paper"]
    _table("Ten-fold cross-validation (Table 8)", headings, rows)


def _by_sense(connectives: Sequence[Connective]) -> None:
    for level in CLASSIFIED:
        senses = evaluate(folds(connectives), level).tally.types
        rows = (
            (sense, c.gold, c.precision, c.recall, c.f1, PAPER_BY_SENSE[level].get(sense, ""))
            for sense, c in sorted(senses.items(), key=lambda item: (-item[1].gold, item[0]))
        )
        headings = [level, "instances", "precision", "recall", "F1", "paper"]
        _table(f"First senses by {level}" + " (Table 9)" * (level == "class"), headings, rows)


def _learning_curve(connectives: Sequence[Connective]) -> None:
    rows = []
    draws = (growing(connectives, SEED + number) for number in range(DRAWS))
    for splits in zip(*draws, strict=True):
        size = len(splits[0][0])
        found = [[evaluate([split], level).accuracy for split in splits] for level in CLASSIFIED]
        rows.append((size, found[0][0], *map(mean, found), PAPER_CURVE.get(size, "")))
    means = [f"{level}, mean of {DRAWS} draws" for level in CLASSIFIED]
    _table("The learning curve", ["trained on", "class, one draw", *means, "paper"], rows)


def _fixed_split(connectives: Sequence[Connective]) -> None:
    train = [c for c in connectives if c.paper not in TEST + DEV]
    dev, test = ([c for c in connectives if c.paper in ids] for ids in (DEV, TEST))
    splits = {
        ("train", "dev"): (train, dev),
        ("train", "test"): (train, test),
        ("train and dev", "test"): (train + dev, test),
    }
    rows = []
    for (names, split), level in product(splits.items(), LEVELS):
        found = evaluate([split], level)
        rows.append((*names, level, len(split[1]), found.majority, found.accuracy, found.macro_f1))
    headings = ["trained on", "tested on", "level", "instances", "majority", "accuracy", "macro F1"]
    _table("First senses on the fixed split", headings, rows)


def _ambiguity(connectives: Sequence[Connective]) -> None:
    totals = []
    for level in LEVELS:
        found = ambiguous(connectives, level)
        tokens = sum(senses.total() for senses in found.values())
        share = percent(tokens, len(connectives))
        totals.append((level, len(found), tokens, share, PAPER_AMBIGUITY.get(level, "")))
    headings = ["level", "connectives", "tokens", "% of all tokens", "paper"]
    _table("Ambiguous connectives", headings, totals)
    rows = (
        (string, senses.total(), ", ".join(f"{sense} {n}" for sense, n in senses.most_common()))
        for string, senses in ambiguous(connectives, "type").items()
    )
    _table("Their types (Table 5)", ["connective", "tokens", "first senses"], rows)


def _segments(papers: Sequence[Document]) -> None:
    regular = list(filter(has_imrad, papers))
    counts = senses_by_segment(regular)
    overall: Counter[str] = sum(counts.values(), Counter())
    columns = [*counts.values(), overall]
    rows = [
        (sense, *(f"{c[sense]:,} ({percent(c[sense], c.total()):.1f}%)" for c in columns))
        for sense, _ in overall.most_common()
    ]
    totals = ("all", *(column.total() for column in columns))
    _table("Senses by section (Table 12)", ["type", *counts, "all"], [*rows, totals])
    print(
        f"\n{overall.total():,} relations, in the {len(regular)} of {len(papers)} articles that "
        f"have all four IMRAD sections. The paper counted {PAPER_IN_SEGMENTS}."
    )


TABLES = {"paper": paper}
