"""All the networks of the discourse layer."""

from collections.abc import Sequence

from torch import Tensor, nn

from bioextract.discourse.anchors import AnchorJudge, anchor_features
from bioextract.discourse.inputs import Words
from bioextract.discourse.lexicon import Lexicon
from bioextract.discourse.linker import Linker
from bioextract.discourse.outline import Unit
from bioextract.discourse.sentence import ConnectiveReader, SentenceReader
from bioextract.inventory import DiscourseLabels


class DiscourseNetwork(nn.Module):
    def __init__(self, width: int, labels: DiscourseLabels, tags: int, arcs: int) -> None:
        super().__init__()
        self.labels, self.lexicon, self.arcs = labels, Lexicon(labels.connectives), arcs
        senses, sections = len(labels.senses), len(labels.sections)
        self.sentences = SentenceReader(width, tags, arcs)
        self.judge = AnchorJudge()
        self.connectives = ConnectiveReader(arcs, senses, sections)
        self.linker = Linker(width, senses, sections)

    def section_ids(self, units: Sequence[Unit]) -> list[int]:
        """From 1; 0 is for a kind that the model does not know."""
        known = self.labels.sections
        return [known.index(u.section) + 1 if u.section in known else 0 for u in units]

    def phrases(self, words: Words, units: Sequence[Unit]) -> tuple[Tensor, Tensor, Tensor]:
        """The lexicon's phrases in a batch, and their features, as in `anchor_features`."""
        found = [
            (row, *match)
            for row, unit in enumerate(units)
            for match in self.lexicon.matches(unit.texts)
            if match[0] >= unit.first
        ]
        phrases = words.heads.new_tensor(found).view(len(found), 4)
        return phrases, *anchor_features(words, phrases, self.arcs)
