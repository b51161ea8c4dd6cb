"""A parsed segment as the linear policy sees it: lemmas, tags, heads, and paths between nodes."""

from collections.abc import Sequence

from bioextract.baselines.linear_events.collapsed import Step, collapse, shortest_paths, steps_from
from bioextract.document import Arc, Span
from bioextract.entities.mentions import Node
from bioextract.errors import MissingExtraError
from bioextract.events.gold import last_content_token
from bioextract.text.segments import Segment

try:
    from simplemma import lemmatize
except ImportError as error:
    raise MissingExtraError("simplemma", "baselines") from error


class Sentence:
    def __init__(
        self, segment: Segment, tags: Sequence[str], tree: Sequence[Arc], mentions: Sequence[Node]
    ) -> None:
        self.segment, self.tree, self.mentions = segment, tree, mentions
        self.token_word = segment.token_word
        self.tags = [tags[word] for word in self.token_word]  # by token, as the lemmas are
        texts = [segment.plain(t, t + 1).lower() for t in range(len(self.token_word))]
        self.lemmas = [lemmatize(t, "en").lower() if t.isalpha() else t for t in texts]
        for first, stop, kind in mentions:  # a name says nothing that would hold for other names
            self.lemmas[first:stop] = [f"<{kind}>"] * (stop - first)
        words = [""] * len(segment.words)
        self.word_token = [0] * len(words)  # the token that speaks for each word: its last
        for token, word in enumerate(self.token_word):
            words[word] += texts[token]
            self.word_token[word] = token
        self.steps = steps_from(collapse(words, tree), len(words))
        self._paths: dict[int, dict[int, tuple[Step, ...]]] = {}
        self._words: dict[Node, int] = {}
        self._labels: dict[tuple[Node, Node], str] = {}

    def head_token(self, tokens: Span) -> int:
        """The syntactic head of some tokens; within its word, the last content token."""
        word = self._head_word(tokens)
        inside = [token for token in range(*tokens) if self.token_word[token] == word]
        return last_content_token(self.segment, (inside[0], inside[-1] + 1))

    def _head_word(self, tokens: Span) -> int:
        words = range(self.token_word[tokens[0]], self.token_word[tokens[1] - 1] + 1)
        arcs = [self.tree[word] for word in words if self.tree[word].head not in words]
        content = [arc for arc in arcs if arc.label not in ("punct", "case", "mark", "det", "cc")]
        return (content or arcs)[-1].dependent

    def word(self, node: Node) -> int:
        if node not in self._words:
            self._words[node] = self._head_word(node[:2])
        return self._words[node]

    def path(self, source: Node, target: Node) -> tuple[Step, ...]:
        """Empty within one word, as from "induced" to "IL-2" in "IL-2-induced"."""
        if (start := self.word(source)) not in self._paths:
            self._paths[start] = shortest_paths(self.steps, start)
        return self._paths[start].get(self.word(target), (Step("?", start),))

    def path_labels(self, source: Node, target: Node) -> str:
        if (labels := self._labels.get((source, target))) is None:
            steps = self.path(source, target)
            labels = self._labels[source, target] = "".join(step.label for step in steps)
        return labels

    def word_lemma(self, word: int) -> str:
        return self.lemmas[self.word_token[word]]
