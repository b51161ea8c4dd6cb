"""What the discourse networks find in each unit, in the positions of its words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from torch import Tensor

from bioextract.discourse.outline import Locator, Range, Unit
from bioextract.document import DiscourseRelation

MOST_CONNECTIVES = 50  # that are given in one unit


class Given(NamedTuple):
    relation: DiscourseRelation  # only its id and its connective are used
    anchor: int
    members: list[int]


class Connective(NamedTuple):
    members: list[int]
    probability: float
    sense: str
    sense_probability: float  # of its type
    sense2: str | None
    arg1: Range | None  # the best in its own unit, if Arg2 leaves room for one
    arg2: Range
    is_earlier: bool  # whether Arg1 is likelier to lie in an earlier unit
    given: DiscourseRelation | None


class Link(NamedTuple):
    """A unit's relation with those before it, should no connective state one."""

    kind: str
    sense: str | None
    probability: float
    furthest: int  # how many units back Arg1 starts; it ends one back


@dataclass
class UnitFindings:
    unit: Unit
    given: list[Given] | None = None
    connectives: list[Connective] = field(default_factory=list)
    as_arg1: Range | None = None  # for a later unit's relation; in doubt, that takes all of it
    altlex: Range = (0, 0)
    altlex_probability: float = 0.0
    view: Tensor | None = None
    link: Link | None = None
    reach: tuple[int, int] = (1, 1)  # how many units back a connective's Arg1 ends, and starts


def place_connectives(
    units: Sequence[Unit], given: Sequence[DiscourseRelation]
) -> tuple[list[list[Given]], list[DiscourseRelation]]:
    """Those of each unit, and those that lie in none, or in one that has too many."""
    placed: list[list[Given]] = [[] for _ in units]
    unplaced = []
    locator = Locator(units)
    for relation in given:
        place = locator.connective(relation.connective)
        if place and len(placed[place[0]]) < MOST_CONNECTIVES:
            placed[place[0]].append(Given(relation, *place[1:]))
        else:
            unplaced.append(relation)
    return placed, unplaced
