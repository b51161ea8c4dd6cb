"""Whole output files, made in this process, and documents to fill them with."""

from dataclasses import replace

from hypothesis import strategies as st

from bioextract.document import (
    Argument,
    DiscourseRelation,
    Document,
    Entity,
    Event,
    Normalisation,
    Relation,
    Trigger,
)
from bioextract.formats.rendering import frames, render
from tests.strategies import discourse_documents

ODD = "\n\r\t\v\f\x00\x1b\x1c\x7f\x85\x9b\u2028\u2029"
TEXT = "😀 Aspirin inhibits IKKβ.\nIt did not induce the phosphorylation of IκBα, so cells died."


def span(words, text=TEXT):
    return text.index(words), text.index(words) + len(words)


def mention(name, label, words, *concepts, text=TEXT):
    links = tuple(map(Normalisation, concepts))
    return Entity(name, label, *span(words, text), normalisations=links)


PAPER = Document(
    "1",
    TEXT,
    entities=(
        mention("T1", "Chemical", "Aspirin", "MESH:D001241"),
        mention("T2", "Gene", "IKKβ", "3551"),
        mention("T3", "Gene", "IκBα", "4792"),
    ),
    relations=(
        Relation("R1", "INHIBITOR", "T1", "T2", score=0.9),
        Relation("R2", "ACTIVATOR", "T1", "T3", negated=True),
    ),
    events=(
        Event(
            "E1",
            "Phosphorylation",
            Trigger(*span("phosphorylation"), "T4"),
            (Argument("Theme", "T3"),),
        ),
        Event(
            "E2",
            "Positive_regulation",
            Trigger(*span("induce"), "T5"),
            (Argument("Theme", "E1"), Argument("Cause", "T1")),
            negated=True,
        ),
    ),
    discourse=(
        DiscourseRelation(
            "D1", "Explicit", "Cause.Result", (span("so"),), (span("It did not"),), (span("died"),)
        ),
    ),
)


def files(output_format, *documents, keep=()):
    """The content of each file that holds these documents."""
    rendered = [render(document, output_format, keep).files for document in documents]
    return {
        key: frame.opening
        + frame.separator.join(filter(None, (parts.get(key) for parts in rendered)))
        + frame.closing
        for key, frame in frames(output_format, keep).items()
    }


def written(output_format, *documents, keep=()):
    (content,) = files(output_format, *documents, keep=keep).values()
    return content.decode()


def lost(document, output_format, keep=()):
    return render(document, output_format, keep).losses


_PIECES = st.sampled_from([*ODD, *"a1 =-+@\"',|<&\ufeff\uffff", "|t|", "|a|", "t|", "]]>", "😀"])
odd_words = st.lists(_PIECES, max_size=4).map("".join)


@st.composite
def odd_documents(draw):
    """With what breaks lines, columns and cells in the text, the ids and the labels."""
    document = draw(discourse_documents(scored=True))
    word, label, start = (draw(odd_words) for _ in range(3))

    def renamed(name):
        return word + name

    def relabelled(item, **changes):
        return replace(item, id=renamed(item.id), type=label, **changes)

    return replace(
        document,
        id=draw(odd_words),
        text=start + document.text[len(start) :],
        meta={"year": word, word: label},
        entities=tuple(
            relabelled(e, normalisations=(Normalisation(word), *e.normalisations))
            for e in document.entities
        ),
        relations=tuple(
            relabelled(r, head=renamed(r.head), tail=renamed(r.tail), roles=(word, "Arg2"))
            for r in document.relations
        ),
        events=tuple(
            relabelled(e, args=tuple(Argument(role + word, renamed(ref)) for role, ref in e.args))
            for e in document.events
        ),
        equivalences=(),
    )
