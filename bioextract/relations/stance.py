"""Whether a sentence denies or hedges what joins two mentions, from cue words on its parse.

A cue counts if it is, or modifies, a word on the path between the mentions, or a word that governs
that path. So "the COX inhibitor aspirin did not affect p53" denies nothing about COX. The labels
are those of Universal Dependencies 1.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from re import Pattern
from typing import NamedTuple

from bioextract.document import ROOT, Arc
from bioextract.entities.mentions import Node
from bioextract.relations import cues
from bioextract.text.segments import Segment

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
_CLAUSAL = (*_SUBJECTS, "dobj", "iobj", "xcomp", "ccomp", "advcl")
_GOVERNED = (*_CLAUSAL, "acl", "nmod", "dep")
_ASIDES = ("appos", "acl:relcl", "acl", "dep", "parataxis")


class Stance(NamedTuple):
    negated: bool
    speculated: bool


class Sentence:
    """A segment's words and its tree."""

    def __init__(self, segment: Segment, tree: Sequence[Arc]) -> None:
        self.token_word = segment.token_word
        spelled = [""] * len(segment.words)
        for token, word in enumerate(segment.token_word):
            spelled[word] += segment.plain(token, token + 1)
        self.words = [word if word == "NO" else word.lower() for word in spelled]  # nitric oxide
        self.heads, self.labels = [arc.head for arc in tree], [arc.label for arc in tree]
        self.children: dict[int, list[int]] = defaultdict(list)
        for word, head in enumerate(self.heads):
            self.children[head].append(word)

    def stance(self, one: Node, other: Node, is_event: bool = False) -> Stance:
        """A noun that triggers an event is a claim of its own: "no expression of A"."""
        up_one, up_other = self._ancestry(self._head(one)), self._ancestry(self._head(other))
        top = next(word for word in up_one if word in up_other)
        below = up_one[: up_one.index(top)] + up_other[: up_other.index(top)]
        # "did not bind A but activated B": a first conjunct is only the way to a later one.
        conjuncts = [word for word in below if self.labels[word] == "conj"]
        passed = {self.heads[word] for word in conjuncts if not self._shares_cues(word)}
        is_mention = top in (up_one[0], up_other[0])
        is_asserted = (is_event and top == up_one[0]) or self._is_asserted(top, below, is_mention)
        path = [word for word in below + [top] * is_asserted if word not in passed]
        above = list(self._governors(top)) if is_asserted else []

        negated = any(map(self._is_excluded, conjuncts)) or any(map(self._is_denied, path))
        negated |= any(  # "a GM6001-insensitive protease"
            self._is(line[0], cues.DENYING_SUFFIX) and self.heads[line[0]] == partner[0]
            for line, partner in ((up_one, up_other), (up_other, up_one))
        )
        negated |= any(self._denies(word) for word in above)
        speculated = any(self._is_hedged(word) or self._is(word, cues.INQUIRING) for word in path)
        speculated |= any(self._hedges(word) for word in above)
        speculated |= is_asserted and self.words[-1] == "?"
        return Stance(negated, speculated)

    def _head(self, mention: Node) -> int:
        words = range(self.token_word[mention.first], self.token_word[mention.stop - 1] + 1)
        outer = [w for w in words if self.heads[w] not in words and self.labels[w] != "punct"]
        return (outer or words)[-1]

    def _ancestry(self, word: int) -> list[int]:
        line = [word]
        while (word := self.heads[word]) != ROOT:
            line.append(word)
        return line

    def _is(self, word: int, cue: Pattern[str]) -> bool:
        return cue.fullmatch(self.words[word]) is not None

    def _under(self, word: int, *labels: str) -> list[int]:
        return [child for child in self.children[word] if self.labels[child] in labels]

    def _is_asserted(self, top: int, below: list[int], is_mention: bool) -> bool:
        """False for what the sentence takes for granted: "aspirin, a COX inhibitor, ..."."""
        branches = [word for word in below if self.heads[word] == top]
        labels = [self.labels[word] for word in branches]
        if any(label in _CLAUSAL for label in labels) or self._is(top, cues.TRANSPARENT):
            return True
        has_example = any(
            self._is(marker, cues.EXAMPLE) for w in branches for marker in self._under(w, "case")
        )
        is_aside = is_mention or has_example or any(label in _ASIDES for label in labels)
        return "nmod" in labels and not is_aside

    def _shares_cues(self, conjunct: int) -> bool:
        """ "does not bind or activate", "may bind and activate"; but not after "but"."""
        first = self.heads[conjunct]
        links = {self.words[word] for word in self._under(first, "cc") if word < conjunct}
        has_own = self._under(conjunct, "aux", "auxpass", "cop", *_SUBJECTS)
        if has_own or "but" in links:
            return False
        return bool(links & {"or", "nor"}) or not self._is_denied(first)

    def _negators(self, word: int) -> list[int]:
        return [
            child
            for child in self.children[word]
            if self._is(child, cues.NEGATOR)
            and not (child + 1 < len(self.words) and self._is(child + 1, cues.INTENSIFIED))
            and self.words[child - 2 : child] != ["whether", "or"]
            and self.labels[child] not in ("compound", "appos", "dobj", "nsubj")
        ]

    def _is_excluded(self, conjunct: int) -> bool:
        """ "A but not B or C", wherever the parser hung the "not"."""
        first = self.heads[conjunct]
        between = self.words[first + 1 : conjunct]
        hosts = {first, *self._under(first, "cc", "conj")}
        return any(
            pair in (("but", "not"), ("and", "not"), (",", "not"), ("rather", "than"))
            and not self._is(word + 1, cues.INTENSIFIED)
            and (self.heads[word] in hosts or self.heads[word - 1] in hosts)
            for word, pair in enumerate(pairwise(between), first + 2)
        )

    def _is_denied(self, word: int) -> bool:
        # A negator after a coordinated word belongs to the later conjunct.
        is_coordinated = bool(self._under(word, "conj"))
        if any(cue < word or not is_coordinated for cue in self._negators(word)):
            return True
        if self._is(word, cues.DENYING) and self.labels[word] not in ("amod", "compound"):
            return bool(
                self._under(word, "cop", "xcomp", "nmod", "dobj", "acl", "auxpass", "advcl")
            )
        is_scant = any(self._is(child, cues.SCANT) for child in self._under(word, "amod"))
        objects = self._under(word, "dobj") if self._is(word, cues.LIGHT) else []
        return is_scant or any(self._is_denied(item) for item in objects if item > word)

    def _is_hedged(self, word: int) -> bool:
        modifiers = self._under(word, "aux", "mark", "advmod", "amod", "dep")
        hedges = [self.words[child] for child in modifiers if self._is(child, cues.HEDGE)]
        if hedges == ["could"] and self._negators(word):  # "could not" is a plain denial
            return False
        # "appears to bind" hedges; "appeared after an hour" does not.
        is_hedge = self._is(word, cues.HEDGING)
        is_hedge |= self._is(word, cues.SEEMING) and bool(self._under(word, "xcomp", "ccomp"))
        return bool(hedges) or (is_hedge and self.labels[word] != "amod")

    def _governors(self, top: int) -> Iterator[tuple[int, int]]:
        """Each word that has the path in its scope, with its dependent on the way there."""
        for word, head in pairwise(self._ancestry(top)):
            if self.labels[word] == "conj":
                continue
            if self.labels[word] not in _GOVERNED:
                return
            yield head, word
            if not self._is(head, cues.TRANSPARENT):
                return

    def _denies(self, scope: tuple[int, int]) -> bool:
        head, word = scope
        if self.labels[word] == "advcl":
            return False
        if self._is(head, cues.REFUTING) and self.labels[word] == "ccomp":
            return not self._negators(head)
        takes_it = self.labels[word] not in _SUBJECTS and self._is(head, cues.DENYING)
        return takes_it or (self._is(head, cues.TRANSPARENT) and bool(self._negators(head)))

    def _hedges(self, scope: tuple[int, int]) -> bool:
        head, word = scope
        if self.labels[word] == "advcl":
            return False
        if self._is(head, cues.REFUTING):  # "we cannot exclude that"
            return bool(self._negators(head))
        is_statement = any(self.words[child] == "that" for child in self._under(word, "mark"))
        if self._is(head, cues.INQUIRING) and not is_statement:
            return True
        return self._is(head, cues.HEDGING) or (
            self._is(head, cues.TRANSPARENT) and self._is_hedged(head)
        )
