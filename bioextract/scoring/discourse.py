"""Pairing predicted discourse relations with the gold's, one to one, and judging each pair."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from bioextract.discourse.senses import LEVELS
from bioextract.document import EXPLICIT, NOREL, DiscourseRelation, Document, Span
from bioextract.scoring.counts import Counts, Tally
from bioextract.text.markup import plain_text
from bioextract.text.sentences import split_sentences

NO_SENSE = "none"

Cover = tuple[Span, ...]


class Link(NamedTuple):
    """A relation as it is compared. Links sort by what they say, and so not by a file's order."""

    kind: str
    senses: tuple[str, ...]  # one or two; NoRel is its own sense
    connective: Cover
    arg1: Cover
    arg2: Cover
    scores: tuple[float, ...]  # none or one, as None would not sort

    def sense(self, level: str) -> str:
        return _at_level(self.senses[0], level)


class Match(NamedTuple):
    ours: Link
    theirs: Link

    def has_sense(self, level: str) -> bool:
        """Whether our first sense is one of the gold's."""
        return any(self.ours.sense(level) == _at_level(s, level) for s in self.theirs.senses)

    def has_argument(self, name: str, partial: bool = False) -> bool:
        ours, theirs = (getattr(link, name) for link in self)
        return overlap(ours, theirs) if partial else bool(ours == theirs)

    def is_right(self, level: str = "subtype", partial: bool = False) -> bool:
        """End to end. Explicit relations that are paired have the same connective already."""
        return (
            self.ours.kind == self.theirs.kind
            and self.has_argument("arg1", partial)
            and self.has_argument("arg2", partial)
            and self.has_sense(level)
        )


@dataclass(frozen=True)
class Alignment:
    matches: Sequence[Match]
    spurious: Sequence[Link]
    missed: Sequence[Link]

    def among(self, explicit: bool) -> "Alignment":
        return Alignment(
            [match for match in self.matches if (match.theirs.kind == EXPLICIT) == explicit],
            [link for link in self.spurious if (link.kind == EXPLICIT) == explicit],
            [link for link in self.missed if (link.kind == EXPLICIT) == explicit],
        )

    @property
    def predicted(self) -> list[Link]:
        return [*(match.ours for match in self.matches), *self.spurious]

    @property
    def gold(self) -> list[Link]:
        return [*(match.theirs for match in self.matches), *self.missed]

    def tally(
        self,
        is_right: Callable[[Match], bool],
        label: Callable[[Link], str] = lambda link: link.kind,
    ) -> Tally:
        """Precision and recall over all the relations, each counted under its own label."""
        judged = [(match, is_right(match)) for match in self.matches]
        right = [match for match, verdict in judged if verdict]
        sides = self.gold, (m.theirs for m in right), self.predicted, (m.ours for m in right)
        counts = [Counter(map(label, links)) for links in sides]
        verdicts = [(score, verdict) for match, verdict in judged for score in match.ours.scores]
        verdicts += [(score, False) for link in self.spurious for score in link.scores]
        names = counts[0] | counts[2]
        return Tally({name: Counts(*(count[name] for count in counts)) for name in names}, verdicts)


def score_discourse(predicted: Document, gold: Document) -> Tally:
    """End to end, by kind: the connective, both arguments and the sense down to its subtype."""
    return align(predicted, gold).tally(Match.is_right)


def sense_tally(predicted: Document, gold: Document, explicit: bool) -> Tally:
    """What a discourse `score` estimates: that the gold has the relation, with that type of sense.

    Over the Explicit relations, or else over all the others. The labels are types of sense.
    """
    alignment = align(predicted, gold).among(explicit)
    return alignment.tally(lambda match: match.has_sense("type"), lambda link: link.sense("type"))


def align(predicted: Document, gold: Document) -> Alignment:
    """Explicit relations pair by their connective, and the others by their Arg2.

    Two Arg2s must overlap and start in the same sentence, and the nearest starts pair first. So an
    Arg2 of several sentences goes with the prediction for its first one, or with none.
    """
    text = gold.text or predicted.text
    ours, theirs = (sorted(_link(r, text) for r in d.discourse or ()) for d in (predicted, gold))
    sites: defaultdict[Hashable, list[int]] = defaultdict(list)
    for j, link in enumerate(theirs):
        sites[_site(link, text)].append(j)
    candidates = sorted(
        (_unlikeness(Match(link, theirs[j])), i, j)
        for i, link in enumerate(ours)
        for j in sites[_site(link, text)]
        if link.kind == EXPLICIT or overlap(link.arg2, theirs[j].arg2)
    )
    spurious, missed, matches = dict(enumerate(ours)), dict(enumerate(theirs)), []
    for _, i, j in candidates:
        if i in spurious and j in missed:
            matches.append(Match(spurious.pop(i), missed.pop(j)))
    return Alignment(matches, list(spurious.values()), list(missed.values()))


def _site(link: Link, text: str) -> Hashable:
    if link.kind == EXPLICIT:
        return link.connective
    return bisect_right(_sentence_ends(text), link.arg2[0][0])


@lru_cache(maxsize=4)  # a curve aligns one document a hundred times in a row
def _sentence_ends(text: str) -> list[int]:
    """From the text alone, so that neither side's own sentences can move the score."""
    plain = plain_text(text)
    return [plain.ends[end - 1] for _, end in split_sentences(plain.text)]


def _unlikeness(match: Match) -> tuple[float, ...]:
    """The distance between the starts. Among equals, the better answer and then the surer one."""
    ours, theirs = match
    distance = 0 if ours.kind == EXPLICIT else abs(ours.arg2[0][0] - theirs.arg2[0][0])
    return (
        distance,
        not match.is_right(),
        ours.kind != theirs.kind,
        ours.arg2 != theirs.arg2,
        ours.arg1 != theirs.arg1,
        ours.senses[0] != theirs.senses[0],
        not match.has_sense("type"),
        -max(ours.scores, default=1),
    )


def _link(relation: DiscourseRelation, text: str) -> Link:
    senses = tuple(filter(None, (relation.sense, relation.sense2))) or (NO_SENSE,)
    return Link(
        relation.kind,
        (NOREL,) if relation.kind == NOREL else senses,
        cover(relation.connective, text),
        cover(relation.arg1, text),
        cover(relation.arg2, text),
        () if relation.score is None else (relation.score,),
    )


def _at_level(sense: str, level: str) -> str:
    return sense if sense in (NOREL, NO_SENSE) else LEVELS[level](sense)


def cover(parts: Iterable[Span], text: str) -> Cover:
    """One form for all the spans that hold the same characters, apart from spaces.

    Parts lose the spaces at their edges, and join where only spaces lie between them.
    """
    parts = sorted(parts)
    trimmed = []
    for start, end in parts:
        part = text[start:end]
        if not part.isspace():
            leading, trailing = len(part) - len(part.lstrip()), len(part) - len(part.rstrip())
            trimmed.append((start + leading, end - trailing))
    joined: list[Span] = []
    for start, end in sorted(trimmed):
        if joined and (start <= joined[-1][1] or text[joined[-1][1] : start].isspace()):
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return tuple(joined or parts)  # a span of nothing but spaces still has a place


def overlap(one: Cover, other: Cover) -> bool:
    return any(a[0] < b[1] and b[0] < a[1] for a, b in product(one, other))
