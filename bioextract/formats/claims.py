"""A document's relations and events as flat records, each with the sentence that states it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bioextract.document import (
    ConceptRelation,
    Document,
    Entity,
    Event,
    Relation,
    Span,
    inner_first,
)
from bioextract.formats.losses import DENIAL
from bioextract.text.markup import plain_text
from bioextract.text.sections import kinds_at, sections_of
from bioextract.text.sentences import split_sentences

# In characters. They keep a table's size linear, however long a sentence or deep an event.
LONGEST_PHRASE = 500
LONGEST_CONTEXT = 2000
_MARGIN = 100  # on either side of a claim's parts, in a longer context


class Phrase(NamedTuple):
    """A mention, a trigger, a nested event, or several of them."""

    text: str = ""
    type: str = ""
    span: Span | None = None  # of an event, its trigger's
    concepts: str = ""
    extent: Span | None = None  # with all that is nested in it


class Claim(NamedTuple):
    id: str
    layer: str
    type: str
    subject: Phrase
    object: Phrase
    negated: bool
    speculated: bool = False
    score: float | None = None
    trigger: Phrase = Phrase()
    others: Phrase = Phrase()  # an event's sites and further arguments
    within: str = ""  # "negated" or "speculated", if it is nested in such an event
    sentence: str = ""
    section: str | None = None


def claims_of(document: Document) -> list[Claim]:
    """The relations, the events, and the relations between concepts."""
    text, events = document.text, document.events or ()
    phrases = {entity.id: _mention(entity, text) for entity in document.entities or ()}
    nested = inner_first(events)
    for event in nested:
        phrases[event.id] = _nested(event, phrases, text)
    for event in events:
        if event.trigger.id is not None:
            phrases.setdefault(event.trigger.id, _trigger(event, text))
    within = _within(nested)
    claims = [_relation(relation, phrases) for relation in document.relations or ()]
    claims += [_event(event, phrases, text, within.get(event.id, "")) for event in events]
    return [*_in_context(claims, document), *_between_concepts(document, phrases)]


def _quote(text: str, parts: Iterable[Span]) -> str:
    return _joined(" ", (text[a : min(b, a + LONGEST_PHRASE + 1)] for a, b in parts))


def _joined(separator: str, pieces: Iterable[str]) -> str:
    whole = separator.join(pieces)
    return whole if len(whole) <= LONGEST_PHRASE else whole[: LONGEST_PHRASE - 1] + "…"


def _around(spans: Iterable[Span | None]) -> Span | None:
    known = [span for span in spans if span]
    return (min(known)[0], max(end for _, end in known)) if known else None


def _mention(entity: Entity, text: str) -> Phrase:
    concepts = _joined(";", (link.id for link in entity.normalisations))
    span = entity.start, entity.end
    return Phrase(_quote(text, entity.parts), entity.type, span, concepts, span)


def _trigger(event: Event, text: str) -> Phrase:
    span = event.trigger.start, event.trigger.end
    return Phrase(_quote(text, event.trigger.parts), event.type, span, "", span)


def _with_roles(args: Iterable[tuple[str, str]], phrases: dict[str, Phrase]) -> Phrase:
    fillers = [(role, phrases[ref]) for role, ref in args]
    text = _joined(", ", (f"{role}: {filler.text}" for role, filler in fillers))
    return Phrase(text, extent=_around(filler.extent for _, filler in fillers))


def _nested(event: Event, phrases: dict[str, Phrase], text: str) -> Phrase:
    """Such as `possible NOT_Phosphorylation(Theme: CRKL, Site: Tyr207)`."""
    args, trigger = _with_roles(event.args, phrases), _trigger(event, text)
    label = "possible " * event.speculated + DENIAL * event.negated + event.type
    spelled = _joined("", (label, "(", args.text, ")"))
    return trigger._replace(text=spelled, extent=_around((trigger.span, args.extent)))


def _within(nested: Sequence[Event]) -> dict[str, str]:
    """For what lies at any depth in a flagged event, which flag; a denial outweighs a hedge."""
    within: dict[str, str] = {}
    for event in reversed(nested):
        flag = (
            "negated" if event.negated else within.get(event.id) or "speculated" * event.speculated
        )
        for _, ref in event.args if flag else ():
            if within.get(ref) != "negated":
                within[ref] = flag
    return within


def _together(phrases: list[Phrase]) -> Phrase:
    if len(phrases) == 1:
        return phrases[0]
    has_concepts = any(phrase.concepts for phrase in phrases)
    return Phrase(
        _joined(" | ", (phrase.text for phrase in phrases)),
        _joined(" | ", (phrase.type for phrase in phrases)),
        _around(phrase.span for phrase in phrases),
        _joined(" | ", (phrase.concepts or "?" for phrase in phrases if has_concepts)),
        _around(phrase.extent for phrase in phrases),
    )


def _relation(relation: Relation, phrases: dict[str, Phrase]) -> Claim:
    head, tail = phrases[relation.head], phrases[relation.tail]
    stance = relation.negated, relation.speculated, relation.score
    return Claim(relation.id, "relation", relation.type, head, tail, *stance)


def _event(event: Event, phrases: dict[str, Phrase], text: str, within: str) -> Claim:
    cause, theme = (
        _together([phrases[arg.ref] for arg in event.args if arg.base_role == role])
        for role in ("Cause", "Theme")
    )
    others = _with_roles((a for a in event.args if a.base_role not in ("Cause", "Theme")), phrases)
    stance = event.negated, event.speculated, event.score
    trigger = _trigger(event, text)
    return Claim(event.id, "event", event.type, cause, theme, *stance, trigger, others, within)


def _between_concepts(document: Document, phrases: dict[str, Phrase]) -> Iterator[Claim]:
    """They hold for the whole document, so a concept's first mention lends only its words."""
    first = {
        link.id: phrases[entity.id]
        for entity in reversed(document.entities or ())
        for link in entity.normalisations
    }

    def concept(name: str) -> Phrase:
        mention = first.get(name, Phrase())
        return Phrase(mention.text, mention.type, concepts=name)

    relations: Sequence[ConceptRelation] = document.concept_relations or ()
    for number, (label, head, tail, _) in enumerate(relations, 1):
        plain = label.removeprefix(DENIAL)
        yield Claim(f"C{number}", "concept", plain, concept(head), concept(tail), plain != label)


def _in_context(claims: list[Claim], document: Document) -> Iterator[Claim]:
    if not claims:
        return
    sentences = sorted(document.sentences or _sentences(document.text))
    starts, ends = [start for start, _ in sentences], sorted(end for _, end in sentences)
    places = [(claim.trigger.span or claim.subject.span or (0, 0))[0] for claim in claims]
    in_order = sorted(places)
    kinds = dict(zip(in_order, kinds_at(sections_of(document), in_order), strict=True))
    for claim, place in zip(claims, places, strict=True):
        parts = (claim.subject, claim.trigger, claim.object, claim.others)
        start, end = _around(part.extent for part in parts) or (0, 0)
        first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
        if first <= last:
            start, end = min(start, starts[first]), max(end, ends[last])
        if end - start <= LONGEST_CONTEXT:
            sentence = document.text[start:end]
        else:
            anchors = sorted(part.span for part in parts if part.span)
            sentence = _excerpts(document.text, (start, end), anchors)
        yield claim._replace(sentence=sentence, section=kinds[place])


def _sentences(text: str) -> list[Span]:
    plain = plain_text(text)
    return [plain.to_original(span) for span in split_sentences(plain.text)]


def _excerpts(text: str, context: Span, anchors: list[Span]) -> str:
    """The surroundings of each anchor, with an ellipsis for what is left out of the context."""
    position, last = context
    pieces = []
    for start, end in anchors:
        stop = min(min(end, start + _MARGIN) + _MARGIN, last)
        if start - _MARGIN > position:
            position = start - _MARGIN
            pieces.append(" … ")
        pieces.append(text[position:stop])
        position = max(position, stop)
    return "".join(pieces) + " …" * (position < last)
