"""The steps of discourse parsing, scored apart: connectives, arguments and senses.

An accuracy is kept as a tally over the aligned relations alone, whose recall it then is.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from bioextract.discourse.senses import LEVELS
from bioextract.document import ALTLEX, EXPLICIT, IMPLICIT, Document
from bioextract.scoring import bootstrap
from bioextract.scoring.counts import Counts, Tally, percent, summed
from bioextract.scoring.discourse import Alignment, Link, Match, align

SIGNATURE = "discourse:kind+connective+arguments+subtype|sense:either|aligned:arg2-start"

_ARGUMENT_GROUPS = {"explicit": True, "non_explicit": False}
_SENSE_GROUPS = {"explicit": EXPLICIT, "implicit": IMPLICIT, "altlex": ALTLEX}  # by the gold's kind
_ARGUMENTS = {"arg1": ("arg1",), "arg2": ("arg2",), "both": ("arg1", "arg2")}
_MATCHES = {"exact": False, "partial": True}
_LENIENT: dict[str, Callable[[Match], bool]] = {
    "class": partial(Match.is_right, level="class"),
    "type": partial(Match.is_right, level="type"),
    "partial": partial(Match.is_right, partial=True),
}

Step = tuple[str, ...]
Steps = Mapping[Step, bootstrap.ByDocument]
Json = dict[str, Any]


def score_steps(predicted: Document, gold: Document) -> dict[Step, Tally]:
    alignment = align(predicted, gold)
    steps: dict[Step, Tally] = {
        ("aligned",): alignment.tally(lambda _: True),
        ("connectives",): alignment.among(explicit=True).tally(lambda _: True),
        ("altlex",): _expressions(alignment),
    }
    for name, is_right in _LENIENT.items():
        steps["end_to_end", name] = alignment.tally(is_right)
    for group, match, name in product(_ARGUMENT_GROUPS, _MATCHES, _ARGUMENTS):
        matches = alignment.among(_ARGUMENT_GROUPS[group]).matches
        steps["arguments", group, match, name] = _arguments(matches, name, _MATCHES[match])
    for (group, kind), level in product(_SENSE_GROUPS.items(), LEVELS):
        aligned = Alignment([m for m in alignment.matches if m.theirs.kind == kind], (), ())
        label = partial(Link.sense, level=level)
        steps["senses", group, level] = aligned.tally(partial(_has_first_sense, level), label)
        steps["either", group, level] = aligned.tally(partial(Match.has_sense, level=level))
    return steps


def _expressions(alignment: Alignment) -> Tally:
    """By their own spans, whatever their relations are aligned with."""
    ours, theirs = (
        Counter(link.connective for link in links if link.kind == ALTLEX and link.connective)
        for links in (alignment.predicted, alignment.gold)
    )
    right = (ours & theirs).total()
    return Tally({ALTLEX: Counts(theirs.total(), right, ours.total(), right)})


def _arguments(matches: Sequence[Match], name: str, partial: bool) -> Tally:
    aligned = Alignment(matches, (), ())
    return aligned.tally(lambda m: all(m.has_argument(a, partial) for a in _ARGUMENTS[name]))


def _has_first_sense(level: str, match: Match) -> bool:
    return match.ours.sense(level) == match.theirs.sense(level)


def to_json(steps: Steps, rival: Steps) -> Json:
    """`rival` is another system's steps on the same gold, or empty."""

    def figures(*step: str) -> Json:
        return bootstrap.figures(steps[step], rival.get(step))

    def total(*step: str) -> Counts:
        return summed(steps[step].values()).total

    kinds = summed(steps["aligned",].values()).types
    arguments, senses = {}, {}
    for group, explicit in _ARGUMENT_GROUPS.items():
        own = (counts for kind, counts in kinds.items() if (kind == EXPLICIT) == explicit)
        arguments[group] = _sizes(sum(own, Counts())) | {
            match: {n: _accuracy(figures("arguments", group, match, n)) for n in _ARGUMENTS}
            for match in _MATCHES
        }
    for group, kind in _SENSE_GROUPS.items():
        senses[group] = _sizes(kinds.get(kind, Counts())) | {
            level: _senses(figures("senses", group, level), total("either", group, level))
            for level in LEVELS
        }
    return {
        "connectives": figures("connectives"),
        "altlex": figures("altlex"),
        "arguments": arguments,
        "senses": senses,
        "end_to_end": {name: figures("end_to_end", name) for name in _LENIENT},
    }


def _sizes(aligned: Counts) -> Json:
    return {"gold": aligned.gold, "aligned": aligned.matched_gold}


def _accuracy(figures: Json) -> Json:
    scores = {"accuracy": figures["recall"], "right": figures["matched_gold"]}
    for key in ("intervals", "against"):
        if key in figures:
            scores[key] = {"accuracy": figures[key]["recall"]}
    return scores


def _senses(figures: Json, either: Counts) -> Json:
    sizes = {sense: row["gold"] for sense, row in figures["types"].items() if row["gold"]}
    commonest = max(sizes, key=sizes.__getitem__, default=None)
    return _accuracy(figures) | {
        "accuracy_either": round(either.recall, 2),
        "right_either": either.matched_gold,
        "majority": round(percent(max(sizes.values(), default=0), figures["gold"]), 2),
        "majority_sense": commonest,
        **{key: figures[key] for key in ("macro_precision", "macro_recall", "macro_f1", "types")},
    }
