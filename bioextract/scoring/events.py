"""Event matching by the rules of the BioNLP 2011 GE scorer (Kim et al. 2011), in all its modes."""

from collections import Counter, defaultdict
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from bioextract.document import Document, Span
from bioextract.errors import UsageError
from bioextract.scoring.canonical import SECONDARY, Canonical, TextSpan, Value, pieces, whole_events
from bioextract.scoring.counts import Counts, Tally

_BARRIERS = " .!?,\"'"


@dataclass(frozen=True)
class Matching:
    approximate_span: bool = True  # the official -s
    approximate_recursive: bool = True  # the official -p
    _: KW_ONLY
    task: int = 1  # 1: core arguments; 2: sites and locations too; 3: negation and speculation
    ignore_triggers: bool = False  # the official -S, under which sites match approximately
    decomposed: bool = False  # each argument is scored apart

    def __post_init__(self) -> None:
        if self.task not in (1, 2, 3):
            raise UsageError(f"there is no task {self.task!r}; choose 1, 2 or 3")
        if self.task == 3 and self.decomposed:
            raise UsageError("Task 3 scores flags, not arguments, so it has no decomposed mode")


def score_events(predicted: Document, gold: Document, matching: Matching) -> Tally:
    """The types are event types; Negation and Speculation; or, decomposed, like Theme-Binding."""
    tally = Tally()
    if _is_skipped(predicted, gold):
        return tally
    answers = _by_class(predicted, gold, matching, is_gold=False)
    expected = _by_class(gold, gold, matching, is_gold=True)
    matcher = _Matcher(gold, matching)
    nested = matching.task == 3  # a flag's event is compared as if it were an argument
    for label in answers | expected:
        ours, theirs = answers.get(label, []), expected.get(label, [])
        hits = [[matcher.events(answer, event, nested) for event in theirs] for answer in ours]
        right = sum(map(any, hits))
        found = sum(map(any, zip(*hits, strict=True)))
        spare = max(0, right - found)  # a right answer that is repeated costs nothing
        tally.types[label] = Counts(len(theirs), found, len(ours) - spare, right - spare)
        tally.verdicts += [
            (score, any(row))
            for answer, row in zip(ours, hits, strict=True)
            if (score := answer.written[0].score) is not None
        ]
    return tally


def count_denied_events(predicted: Document, gold: Document, matching: Matching) -> Counter[str]:
    """The events that the gold denies, and how the prediction writes those that match in Task 1."""
    counts = Counter(gold=0, as_facts=0, as_denials=0)
    if _is_skipped(predicted, gold):
        return counts
    answers = whole_events(predicted, gold, is_gold=False, secondary=False)
    matcher = _Matcher(gold, matching)
    for event in whole_events(gold, gold, is_gold=True, secondary=False):
        if any(written.negated for written in event.written):
            ours = [e for a in answers if matcher.events(a, event, False) for e in a.written]
            counts["gold"] += 1
            counts["as_facts"] += any(not (e.negated or e.speculated) for e in ours)
            counts["as_denials"] += any(e.negated for e in ours)
    return counts


def _is_skipped(predicted: Document, gold: Document) -> bool:
    """The official tool skips a document whose .a1 is empty."""
    entities = (*(gold.entities or ()), *(predicted.entities or ()))
    return not gold.bare and not any(entity.given for entity in entities)


def _by_class(
    document: Document, gold: Document, matching: Matching, *, is_gold: bool
) -> dict[str, list[Canonical]]:
    """What the mode counts, under the name of the row that it counts in."""
    classes = defaultdict(list)
    if matching.decomposed:
        for piece in pieces(document, gold, is_gold=is_gold):
            ((role, _),) = piece.args
            if (role in SECONDARY) == (matching.task == 2):
                classes[f"{role}-{piece.type}"].append(piece)
        return classes
    for event in whole_events(document, gold, is_gold=is_gold, secondary=matching.task == 2):
        if matching.task != 3:
            classes[event.type].append(event)
            continue
        if any(written.negated for written in event.written):
            classes["Negation"].append(event)
        if any(written.speculated for written in event.written):
            classes["Speculation"].append(event)
    return classes


class _Matcher:
    def __init__(self, gold: Document, matching: Matching) -> None:
        self.gold = gold
        self.matching = matching
        self.widens = bool(gold.text) and (matching.approximate_span or matching.ignore_triggers)
        self.widened: dict[Span, Span] = {}
        self.nested: dict[tuple[Canonical, Canonical], bool] = {}  # many events share an inner one

    def events(self, answer: Canonical, gold: Canonical, nested: bool) -> bool:
        if answer.type != gold.type:
            return False
        if not (self.matching.ignore_triggers or self._spans(answer.trigger[:2], gold.trigger[:2])):
            return False
        themes_only = nested and self.matching.approximate_recursive
        ours, theirs = (answer.themes, gold.themes) if themes_only else (answer.args, gold.args)
        return len(ours) == len(theirs) and all(
            a[0] == b[0] and self._values(a[1], b[1]) for a, b in zip(ours, theirs, strict=True)
        )

    def _values(self, answer: Value, gold: Value) -> bool:
        if isinstance(answer, Canonical) and isinstance(gold, Canonical):
            if (answer, gold) not in self.nested:
                self.nested[answer, gold] = self.events(answer, gold, True)
            return self.nested[answer, gold]
        if isinstance(answer, TextSpan) and isinstance(gold, TextSpan):
            return answer.type == gold.type and self._spans(answer.span, gold.span)
        return answer == gold

    def _spans(self, answer: Span, gold: Span) -> bool:
        if answer == gold or not self.widens:
            return answer == gold
        if gold not in self.widened:
            self.widened[gold] = self._widen(gold)
        left, right = self.widened[gold]
        return left <= answer[0] and answer[1] <= right

    def _widen(self, span: Span) -> Span:
        """By a character on each side, and then up to a barrier."""
        left, right = span[0] - 1, span[1] + 1
        while left > 0 and not self._is_barrier(left - 1):
            left -= 1
        while right < len(self.gold.text) and not self._is_barrier(right):
            right += 1
        return left, right

    def _is_barrier(self, position: int) -> bool:
        return self.gold.text[position] in _BARRIERS or position in self._annotated

    @cached_property
    def _annotated(self) -> set[int]:
        spans = [(entity.start, entity.end) for entity in self.gold.entities or ()]
        spans += [event.trigger[:2] for event in self.gold.events or ()]
        return {position for span in spans for position in range(*span)}
