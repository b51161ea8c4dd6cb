"""What the discourse networks find in each unit, in the positions of its words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from torch import Tensor

from bioextract.discourse.outline import Locator, Range, Unit
from bioextract.document import DiscourseRelation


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


def blank_findings(
    units: Sequence[Unit], given: Sequence[DiscourseRelation] | None
) -> list[UnitFindings]:
    findings = [UnitFindings(unit, None if given is None else []) for unit in units]
    if given:
        locator = Locator(units)
        for relation in given:
            placed = locator.connective(relation.connective)
            if placed and (own := findings[placed[0]].given) is not None:
                own.append(Given(relation, *placed[1:]))
    return findings
