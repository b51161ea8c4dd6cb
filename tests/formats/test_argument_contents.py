from dataclasses import replace

from hypothesis import given

from bioextract.discourse.contents import argument_contents
from bioextract.document import DiscourseRelation, Document, Entity, Event, Relation, Trigger
from tests.strategies import discourse_documents


def characters(parts):
    return {offset for part in parts for offset in range(*part)}


@given(discourse_documents())
def test_the_contents_are_those_found_character_by_character(document):
    places = {e.id: e.parts for e in document.entities}
    claims = {r.id: places[r.head] + places[r.tail] for r in document.relations}
    claims |= {e.id: e.trigger.parts for e in document.events}
    expected = [
        tuple(
            tuple(name for name, parts in claims.items() if characters(parts) <= characters(arg))
            for arg in (link.arg1, link.arg2)
        )
        for link in document.discourse
    ]
    assert argument_contents(document) == expected


def test_a_relation_may_end_at_an_event_or_a_trigger_and_across_a_gap():
    link = DiscourseRelation("D1", "NoRel", None, (), ((0, 1), (4, 6), (6, 8)), ((2, 3),))
    document = Document(
        "d",
        "A B bind",
        entities=(Entity("T1", "Gene", 0, 1), Entity("T2", "Gene", 2, 3)),
        relations=tuple(Relation(f"R{ref}", "X", "T1", ref) for ref in ("T2", "E1", "T3")),
        events=(Event("E1", "Binding", Trigger(4, 8, "T3"), ()),),
        discourse=(link,),
    )
    assert argument_contents(document) == [(("RE1", "RT3", "E1"), ())]
    assert argument_contents(replace(document, entities=None, bare=True)) == [(("E1",), ())]
