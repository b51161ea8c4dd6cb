"""The labels that a model knows. They all come from its training data."""

from dataclasses import dataclass, field
from typing import Any, Self

EVENT = "<event>"  # among the fillers of a role: any event
ROLES = ("Theme", "Cause")


@dataclass(frozen=True)
class RelationLabels:
    types: list[str]
    pairs: list[list[str]]  # the merged types of a head and a tail that can be related
    denials: bool = False  # whether its corpora mark the pairs whose relation the text denies


@dataclass(frozen=True)
class EventLabels:
    fillers: dict[str, dict[str, list[str]]]  # event type -> role -> merged types, or EVENT
    grouped: list[str]  # the event types that take several Themes

    @property
    def types(self) -> list[str]:
        return list(self.fillers)

    @property
    def entity_types(self) -> list[str]:
        kinds = {k for roles in self.fillers.values() for kinds in roles.values() for k in kinds}
        return sorted(kinds - {EVENT})

    def allows(self, event_type: str, role: str, filler: str) -> bool:
        kind = EVENT if filler in self.fillers else filler
        return kind in self.fillers[event_type].get(role, ())


@dataclass(frozen=True)
class Inventory:
    """Entities, relations and events are listed by schema, each with its own output layer."""

    tags: list[str] = field(default_factory=list)
    arcs: list[str] = field(default_factory=list)
    entities: dict[str, list[str]] = field(default_factory=dict)
    relations: dict[str, RelationLabels] = field(default_factory=dict)
    events: dict[str, EventLabels] = field(default_factory=dict)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["tags"],
            data["arcs"],
            data["entities"],
            {name: RelationLabels(**labels) for name, labels in data["relations"].items()},
            {name: EventLabels(**labels) for name, labels in data["events"].items()},
        )

    @property
    def schemas(self) -> list[str]:
        return sorted({*self.entities, *self.relations, *self.events})

    @property
    def related_types(self) -> list[str]:
        """The merged entity types that take part in a relation of any schema."""
        return sorted({k for labels in self.relations.values() for p in labels.pairs for k in p})

    def labels(self, schema: str) -> dict[str, list[str]]:
        """A schema's labels, by layer."""
        layers = {}
        if schema in self.entities:
            layers["entities"] = self.entities[schema]
        if schema in self.relations:
            layers["relations"] = self.relations[schema].types
        if schema in self.events:
            layers["events"] = self.events[schema].types
        return layers
