"""Random consistent documents."""

from dataclasses import replace

from hypothesis import strategies as st

from bioextract.document import (
    DISCOURSE_KINDS,
    EXPLICIT,
    Argument,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Normalisation,
    Relation,
    Trigger,
)

FRAGMENTS = [
    *["IL-2", "p53", "cells", "The", "e.g.", "E.", "Fig.", "1.5", "α", "белок", "😀", "e\u0301"],
    *["<i>", "</i>", "<sup>", "<p>", "&lt;", "&amp;", "&nope;", "&#x200b;", "-LSB-", "[SEP]", "'s"],
    *" \n\t\r.,;:?()[]\"'-/%=<>\\\xa0\u200b\u2028\x85\ufeff\x00\x1c",
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.just(" "), max_size=40).map("".join) | st.text()
labels = st.sampled_from(["Protein", "Binding", "CPR:4", "Ген"])


@st.composite
def documents(draw, scored=False):
    text = draw(texts.filter(lambda text: len(text) > 3))
    scores = st.none() | st.floats(0, 1) if scored else st.none()

    def points(count):
        found = st.sets(st.integers(0, len(text)), min_size=count, max_size=count)
        return sorted(draw(found))

    entities = []
    for number in range(1, draw(st.integers(1, 4)) + 1):
        edges = points(draw(st.sampled_from([2, 4])))
        parts = tuple(zip(edges[::2], edges[1::2], strict=True)) if len(edges) > 2 else ()
        entities.append(
            Entity(f"T{number}", draw(labels), edges[0], edges[-1], draw(scores), parts)
        )
    names = [entity.id for entity in entities]

    def flags():
        return draw(st.booleans()), draw(st.booleans()), draw(scores)

    relations = [
        Relation(f"R{n}", draw(labels), *(draw(st.sampled_from(names)) for _ in "ab"), *flags())
        for n in range(1, draw(st.integers(1, 3)) + 1)
    ]
    events = []
    for number in range(1, draw(st.integers(1, 4)) + 1):
        fillers = st.sampled_from(names + [event.id for event in events])
        roles = draw(st.lists(st.sampled_from(["Theme", "Theme2", "Cause"]), unique=True))
        args = tuple(Argument(role, draw(fillers)) for role in roles)
        trigger = Trigger(*points(2), f"T{number + 10}")
        events.append(Event(f"E{number}", draw(labels), trigger, args, *flags()))
    return Document(
        draw(st.sampled_from(["1", "a.b", "../x", "50%", "a b", ".hidden", "док"])),
        text,
        entities=tuple(entities),
        relations=tuple(relations),
        events=tuple(events),
        equivalences=(tuple(names[:2]),) if len(names) > 1 else (),
    )


@st.composite
def curated_documents(draw, scored=False):
    """Documents with sites, attributes, normalisations and notes."""
    document = draw(documents(scored))
    names = st.sampled_from(["Checked", "Level:1", "Пол"])
    values = st.sampled_from([True, "High", "a|b,<c>", "да"])
    links = st.builds(
        Normalisation,
        st.sampled_from(["MESH:D1", "9606", "c|DEL|1_2|", "GO:GO:1", "_:x", "x:"]),
        st.sampled_from(["", "a name", "имя\tдва"]),
        st.sampled_from(["Reference", "See"]),
    )

    def curated(item):
        return replace(
            item,
            attributes=tuple(draw(st.dictionaries(names, values, max_size=2)).items()),
            normalisations=tuple(draw(st.lists(links, max_size=2))),
            note=draw(st.sampled_from(["", "Sure?", "two\n\tlines "])),
        )

    mentions = draw(st.integers(0, len(document.entities)))
    entities = (replace(e, given=n < mentions) for n, e in enumerate(document.entities))
    return replace(
        document,
        entities=tuple(map(curated, entities)),
        relations=tuple(map(curated, document.relations)),
        events=tuple(map(curated, document.events)),
    )


phrases = st.sampled_from(
    ["Contrast", "Circumstance.Forward Circumstance", "a|b\nc", "a_b x41 c", "_x7C_", "<и>, и"]
)


@st.composite
def discourse_relations(draw, text, scored=False):
    """A whole layer, with the attributes that BioDRB's columns can hold."""

    def parts():
        count = draw(st.sampled_from([2, 2, 4]))
        edges = sorted(draw(st.sets(st.integers(0, len(text)), min_size=count, max_size=count)))
        return tuple(zip(edges[::2], edges[1::2], strict=True))

    relations = []
    for number in range(1, draw(st.integers(1, 3)) + 1):
        kind = draw(st.sampled_from(DISCOURSE_KINDS))
        connective = parts() if kind == EXPLICIT or draw(st.booleans()) else ()
        sense, sense2, inserted = (draw(st.none() | phrases) for _ in range(3))
        relation = DiscourseRelation(
            f"D{number}",
            kind,
            sense,
            connective,
            parts(),
            parts(),
            sense2,
            inserted,
            score=draw(st.none() | st.floats(0, 1)) if scored else None,
            attributes=draw(st.sampled_from([(), (("Arg1_attribution_source", "Ot"),)])),
        )
        relations.append(relation)
    return tuple(relations)


@st.composite
def discourse_documents(draw, scored=False):
    """Curated documents with discourse as well."""
    document = draw(curated_documents(scored))
    first, *others = draw(discourse_relations(document.text, scored))
    event = document.events[0]
    first = replace(
        first, attributes=event.attributes, normalisations=event.normalisations, note=event.note
    )
    return replace(document, discourse=(first, *others))
