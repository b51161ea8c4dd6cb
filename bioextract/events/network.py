"""The networks that score an event's parts: triggers, arguments, and Themes that go together."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioextract.entities.mentions import FLOOR, Node
from bioextract.events.construction import CERTAIN, MOST_GROUPED, Edge, EventGraph, TriggerScore
from bioextract.inventory import ROLES, EventLabels
from bioextract.relations.reader import PAIR_WIDTH, Context, Pair, PairReader, Reading, nearest

TRIGGER_WIDTH = 256
EXTENTS = 5  # a trigger reaches up to four tokens to either side of its head
TRIGGER_FLOOR = 0.05
MOST_TRIGGERS = 24  # in one segment

ThemePair = tuple[int, int]  # two indices into the argument pairs of one trigger


class EventNetwork(nn.Module):
    """Triggers are scored at their head token, by a sigmoid per type: a word may start several."""

    def __init__(self, width: int, labels: EventLabels) -> None:
        super().__init__()
        self.labels = labels
        self.trigger_hidden = nn.Linear(width, TRIGGER_WIDTH)
        self.trigger_types = nn.Linear(TRIGGER_WIDTH, len(labels.types))
        self.trigger_extents = nn.Linear(TRIGGER_WIDTH, 2 * EXTENTS)
        self.reader = PairReader(width, labels.entity_types + labels.types)
        self.roles = nn.Linear(PAIR_WIDTH, 1 + len(ROLES))  # class 0 is "no argument"
        self.modifiers = nn.Linear(PAIR_WIDTH + TRIGGER_WIDTH, 2)  # negated, speculated
        self.grouping = nn.Sequential(nn.Linear(3 * PAIR_WIDTH, 128), nn.GELU(), nn.Linear(128, 1))
        nn.init.constant_(self.trigger_types.bias, -6.0)

    def trigger_states(self, context: Context) -> Tensor:
        return functional.gelu(self.trigger_hidden(context.tokens))

    def likely_triggers(self, logits: Tensor, counts: Sequence[int]) -> list[dict[Node, float]]:
        """For each row, the best triggers among its first counts[row] tokens, best first."""
        probabilities = logits.detach().sigmoid()
        likely = probabilities >= TRIGGER_FLOOR
        found = zip(probabilities[likely].tolist(), likely.nonzero().tolist(), strict=True)
        triggers: list[dict[Node, float]] = [{} for _ in counts]
        types = self.labels.types
        for probability, (row, token, kind) in sorted(found, reverse=True):
            if token < counts[row] and len(triggers[row]) < MOST_TRIGGERS:
                triggers[row][Node(token, token + 1, types[kind])] = probability
        return triggers

    def argument_pairs(
        self, row: int, triggers: list[Node], mentions: Sequence[Node]
    ) -> list[Pair]:
        return nearest(
            [
                Pair(row, trigger, filler)
                for trigger in triggers
                for filler in (*mentions, *triggers)
                if filler != trigger
                and any(self.labels.allows(trigger.kind, role, filler.kind) for role in ROLES)
            ]
        )

    def role_logits(self, hidden: Tensor, pairs: Sequence[Pair]) -> Tensor:
        """[pairs, 1 + roles]; a role that the training data never gave such a filler is barred."""
        allowed = [
            [True, *(self.labels.allows(a.kind, role, b.kind) for role in ROLES)]
            for _, a, b in pairs
        ]
        logits: Tensor = self.roles(hidden)
        return logits.masked_fill(~torch.tensor(allowed, device=hidden.device), -1e9)

    def modifier_logits(self, hidden: Tensor, triggers: Tensor, pairs: Sequence[Pair]) -> Tensor:
        """Scored for each Theme: "X but not Y was expressed" denies one event of the two."""
        at_trigger = triggers[[pair.row for pair in pairs], [pair.source.first for pair in pairs]]
        logits: Tensor = self.modifiers(torch.cat([hidden, at_trigger], 1))
        return logits

    def theme_pairs(self, pairs: Sequence[Pair], themes: Sequence[int]) -> list[ThemePair]:
        """Among the pairs listed in `themes`, those of one trigger that could share an event."""
        by_trigger = defaultdict(list)
        for index in themes:
            row, trigger, _ = pairs[index]
            if trigger.kind in self.labels.grouped:
                by_trigger[row, trigger].append(index)
        return [
            both
            for indices in by_trigger.values()
            for both in combinations(sorted(indices[:MOST_GROUPED], key=pairs.__getitem__), 2)
            # Two readings of one name are alternatives, not partners.
            if pairs[both[0]].target.stop <= pairs[both[1]].target.first
        ]

    def grouping_logits(
        self, reading: Reading, hidden: Tensor, pairs: Sequence[Pair], both: Sequence[ThemePair]
    ) -> Tensor:
        between = [Pair(pairs[i].row, pairs[i].target, pairs[j].target) for i, j in both]
        edges = hidden[torch.tensor(both, device=hidden.device)].flatten(1)
        logits: Tensor = self.grouping(torch.cat([edges, self.reader(reading, between)], 1))
        return logits[:, 0]

    def predict(
        self,
        context: Context,
        candidates: Sequence[Sequence[Node]],
        marked: Sequence[Sequence[Node]],
    ) -> list[EventGraph]:
        """For each row, the scored parts from which `construct` builds events."""
        graphs = [EventGraph() for _ in candidates]
        kinds = self.labels.entity_types
        fillers = [[node for node in nodes if node.kind in kinds] for nodes in candidates]
        if not any(fillers):
            return graphs
        states = self.trigger_states(context)
        sizes = context.token_counts.tolist()
        counts = [size if nodes else 0 for size, nodes in zip(sizes, fillers, strict=True)]
        extents = self.trigger_extents(states).unflatten(-1, (2, EXTENTS)).argmax(-1).tolist()
        pairs = []
        for row, triggers in enumerate(self.likely_triggers(self.trigger_types(states), counts)):
            for node, probability in triggers.items():
                left, right = extents[row][node.first]
                span = max(0, node.first - left), min(sizes[row], node.stop + right)
                graphs[row].triggers[node] = TriggerScore(span, probability)
            pairs += self.argument_pairs(row, list(triggers), fillers[row])
        if pairs:
            self._add_arguments(graphs, self.reader.prepare(context, marked), states, pairs)
        return graphs

    def _add_arguments(
        self, graphs: list[EventGraph], reading: Reading, states: Tensor, pairs: list[Pair]
    ) -> None:
        hidden = self.reader(reading, pairs)
        roles = self.role_logits(hidden, pairs).softmax(1)[:, 1:].tolist()
        modifiers = self.modifier_logits(hidden, states, pairs).sigmoid().tolist()
        for (row, trigger, filler), (theme, cause), flags in zip(
            pairs, roles, modifiers, strict=True
        ):
            if max(theme, cause) >= FLOOR:
                role = "Theme" if theme >= cause else "Cause"
                graphs[row].edges.append(Edge(trigger, filler, role, max(theme, cause), *flags))
        ranked = sorted(range(len(pairs)), key=lambda index: -roles[index][0])
        both = self.theme_pairs(pairs, [index for index in ranked if roles[index][0] >= CERTAIN])
        if both:
            together = self.grouping_logits(reading, hidden, pairs, both).sigmoid().tolist()
            for (i, j), probability in zip(both, together, strict=True):
                row, trigger, one = pairs[i]
                graphs[row].together[trigger, frozenset((one, pairs[j].target))] = probability
