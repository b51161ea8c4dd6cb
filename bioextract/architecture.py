"""The choices, beside its encoder and its labels, that shape a model's networks. Needs no torch."""

from dataclasses import dataclass, replace
from typing import Any, Self

FORESTS = ("edgewise", "kbest", "tree")
NO_FOREST = "none"
ENTITY_HEADS = ("spans", "mrc", "second-best")
RELATION_HEADS = ("reader", "pooled")
EVENT_POLICIES = ("neural", "linear")
MOST_TREES = 50


@dataclass(frozen=True)
class ForestChoice:
    """Which of the parser's arcs the layers read."""

    kind: str = "edgewise"
    gamma: float = 0.2  # for edgewise
    k: int = 10  # for kbest
    weighted: bool = True  # whether an arc's message is scaled by its probability


@dataclass(frozen=True)
class Architecture:
    forest: ForestChoice = ForestChoice()
    separate_parser: bool = False  # the forests come from a model of its own, not from the encoder
    relation_head: str = "reader"
    entity_loss: bool = False  # the pooled head learns to tag the mentions too
    cues: bool = True  # English cue words on the parse flag relations as negated or speculated
    event_policy: str = "neural"
    entity_head: str = "spans"

    @property
    def grown_forest(self) -> ForestChoice:
        """A parser whose relation and event layers read no forest still grows one."""
        return ForestChoice() if self.forest.kind == NO_FOREST else self.forest

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return replace(cls(**data), forest=ForestChoice(**data.get("forest", {})))
