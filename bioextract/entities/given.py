"""The input's entities as the mentions of its segments."""

from collections.abc import Sequence

from bioextract.document import Cause, Cut, Entity
from bioextract.entities.mentions import Mention, Node
from bioextract.schemas import merged_type
from bioextract.text.segments import Segment

MOST_GIVEN = 250  # in one segment


class GivenEntities:
    """It follows a document's segments in order, and notes the entities that are not read in full.

    Those are the ones that cover no token, run on into the next segment, have the tokens and the
    type of an earlier one, or find their segment full.
    """

    def __init__(self, entities: Sequence[Entity]) -> None:
        self._waiting = sorted(enumerate(entities), key=lambda item: item[1].start, reverse=True)
        self._last_placed: list[Entity] = []
        self._unread: list[Entity] = []

    def mentions(self, part: Segment) -> list[Mention]:
        """Those that start in the next segment, in the input's order."""
        self._unread += [entity for entity in self._last_placed if entity.end > part.tokens[0][0]]
        due = []
        while self._waiting and self._waiting[-1][1].start < part.tokens[-1][1]:
            due.append(self._waiting.pop())
        placed: dict[Node, Entity] = {}
        for _, entity in sorted(due):
            tokens = part.cover((entity.start, entity.end))
            node = Node(*tokens, merged_type(entity.type)) if tokens else None
            if node is None or node in placed or len(placed) == MOST_GIVEN:
                self._unread.append(entity)
            else:
                placed[node] = entity
        self._last_placed = list(placed.values())
        return [Mention(node, entity.type, 1.0, entity.id) for node, entity in placed.items()]

    def take_cuts(self, is_finished: bool) -> list[Cut]:
        """Those since the last call. `is_finished` says that no segment is to come."""
        unread, self._unread = self._unread, []
        if is_finished:
            unread += [entity for _, entity in self._waiting]
        return [Cut(entity.start, entity.end, Cause.GIVEN) for entity in unread]
