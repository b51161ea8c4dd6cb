"""The labels that a model knows. They all come from its training data."""

from collections.abc import Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

EVENT = "<event>"  # among the fillers of a role: any event
SPAN = "<span>"  # and, before a label: text that is no mention, such as a site


def is_span(kind: str) -> bool:
    return kind.startswith(SPAN)


@dataclass(frozen=True)
class RelationLabels:
    types: list[str]
    pairs: list[list[str]]  # the merged types of a head and a tail that can be related
    denials: bool = False  # whether its corpora mark the pairs whose relation the text denies


@dataclass(frozen=True)
class Role:
    """One role of one event type."""

    fillers: list[str]  # merged entity types, EVENT, and spans
    required: bool = False
    most: int = 1  # in one event
    needs: list[str] = field(default_factory=list)  # earlier roles: no CSite without a Cause
    numbered_as_lead: bool = False  # Site2 is the site of Theme2


@dataclass(frozen=True)
class EventLabels:
    roles: list[str]  # in the order of the search's stages; the first is the lead, as Theme is
    signatures: dict[str, dict[str, Role]]  # by event type, and then in the order of the roles

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        signatures = {
            kind: {name: Role(**roles[name]) for name in data["roles"] if name in roles}
            for kind, roles in data["signatures"].items()
        }
        return cls(data["roles"], signatures)

    @property
    def types(self) -> list[str]:
        return list(self.signatures)

    @cached_property
    def _fillers(self) -> list[str]:
        roles = (role for signature in self.signatures.values() for role in signature.values())
        return sorted({kind for role in roles for kind in role.fillers} - {EVENT})

    @cached_property
    def entity_types(self) -> list[str]:
        return [kind for kind in self._fillers if not is_span(kind)]

    @cached_property
    def anchor_kinds(self) -> list[str]:
        """What the event layer finds in the text by itself: triggers, and spans."""
        return [*self.signatures, *filter(is_span, self._fillers)]

    @cached_property
    def roles_by_filler(self) -> dict[str, dict[str, list[str]]]:
        """event type -> the kind of a node -> the roles that it may fill"""
        table: dict[str, dict[str, list[str]]] = {kind: {} for kind in self.signatures}
        for kind, signature in self.signatures.items():
            for name, role in signature.items():
                for filler in role.fillers:
                    for node in self.signatures if filler == EVENT else [filler]:
                        table[kind].setdefault(node, []).append(name)
        return table

    @cached_property
    def needing_lead(self) -> frozenset[str]:
        """The types that make no event without the lead role."""
        return frozenset(
            kind
            for kind, signature in self.signatures.items()
            if any(role.required and name == self.roles[0] for name, role in signature.items())
        )

    @cached_property
    def _needs_mentions(self) -> bool:
        return all(
            any(role.required and not any(map(is_span, role.fillers)) for role in roles.values())
            for roles in self.signatures.values()
        )

    def may_occur(self, mentions: Sized) -> bool:
        """Whether a segment with these mentions can hold an event."""
        return bool(len(mentions)) or not self._needs_mentions


@dataclass(frozen=True)
class DiscourseLabels:
    kinds: list[str]
    senses: list[str]
    sections: list[str]  # the kinds that it reads as a feature
    connectives: dict[str, dict[str, int]]  # in lower case, each with its senses' counts


@dataclass(frozen=True)
class Inventory:
    """Entities, relations and events are listed by schema, each with its own output layer."""

    tags: list[str] = field(default_factory=list)
    arcs: list[str] = field(default_factory=list)
    entities: dict[str, list[str]] = field(default_factory=dict)
    relations: dict[str, RelationLabels] = field(default_factory=dict)
    events: dict[str, EventLabels] = field(default_factory=dict)
    discourse: DiscourseLabels | None = None

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["tags"],
            data["arcs"],
            data["entities"],
            {name: RelationLabels(**labels) for name, labels in data["relations"].items()},
            {name: EventLabels.from_json(labels) for name, labels in data["events"].items()},
            DiscourseLabels(**data["discourse"]) if data.get("discourse") else None,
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
