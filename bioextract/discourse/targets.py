"""A document's gold discourse relations, in the positions of its units' words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bioextract.discourse.outline import Locator, Place, Range, Unit
from bioextract.document import ALTLEX, EXPLICIT, DiscourseRelation


class GoldConnective(NamedTuple):
    anchor: int
    members: list[int]
    arg1: Range | None  # what lies in this unit
    arg2: Range | None
    is_earlier: bool  # whether Arg1 ends before this unit
    sense: str | None
    sense2: str | None


class GoldLink(NamedTuple):
    """A relation of this unit with earlier ones."""

    kind: str
    sense: str | None
    nearest: int  # how many units back Arg1 ends
    furthest: int  # and starts


@dataclass
class UnitTargets:
    connectives: list[GoldConnective] = field(default_factory=list)
    links: list[GoldLink] = field(default_factory=list)
    as_arg1: list[Range] = field(default_factory=list)  # of later units' relations
    altlex: Range | None = None


def unit_targets(
    relations: Sequence[DiscourseRelation], units: Sequence[Unit]
) -> list[UnitTargets]:
    targets, locator = [UnitTargets() for _ in units], Locator(units)
    for relation in relations:
        arg1, arg2 = locator.words(relation.arg1), locator.words(relation.arg2)
        if not (arg1 and arg2):
            continue
        first, last, home = arg1[0][0], arg1[-1][0], arg2[0][0]
        if relation.kind == EXPLICIT and (placed := locator.connective(relation.connective)):
            unit, anchor, members = placed
            ranges, senses = (
                (_range(arg1, unit), _range(arg2, unit)),
                (relation.sense, relation.sense2),
            )
            targets[unit].connectives.append(
                GoldConnective(anchor, members, *ranges, last < unit, *senses)
            )
        if last < home:
            targets[home].links.append(
                GoldLink(relation.kind, relation.sense, home - last, home - first)
            )
            if first == last:
                targets[last].as_arg1.append((arg1[0][1], arg1[-1][1]))
            if relation.kind == ALTLEX:
                targets[home].altlex = _range(locator.words(relation.connective), home)
    return targets


def _range(places: list[Place], unit: int) -> Range | None:
    words = [word for at, word in places if at == unit]
    return (words[0], words[-1]) if words else None
