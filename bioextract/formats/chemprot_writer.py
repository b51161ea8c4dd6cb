"""Writing ChemProt's tables: the corpus's three, or the four columns of a submission."""

from bioextract.document import Document, Relation
from bioextract.formats.line_fields import ODD_NAMES, Names
from bioextract.formats.title_and_abstract import flatten
from bioextract.schemas import SCHEMAS

# A reader finds the others by the abstracts, so those come last.
TABLES = ("_entities.tsv", "_relations.tsv", "_abstracts.tsv")
_DENIED = ("CPR:10", "NOT")
_UNDEFINED = "CPR:0"
_SCORED_GROUPS = SCHEMAS["chemprot"].relations
_OTHER_GROUPS = {
    label: group
    for group, fine in {
        "CPR:1": ("PART-OF",),
        "CPR:2": ("REGULATOR", "DIRECT-REGULATOR", "INDIRECT-REGULATOR"),
        "CPR:7": ("MODULATOR", "MODULATOR-ACTIVATOR", "MODULATOR-INHIBITOR"),
        "CPR:8": ("COFACTOR",),
        "CPR:10": ("NOT",),
    }.items()
    for label in (group, *fine)
}
_NO_MENTIONS = "relations between anything but mentions"


def render_predictions(document: Document) -> tuple[str, dict[str, object]]:
    """The rows of a submission. A scorer would count a denied pair as found, so there are none."""
    word = Names()
    relations = _between(document, {entity.id for entity in document.entities or ()})
    rows = [
        [word(document.id), word(relation.type), *_arguments(relation, word)]
        for relation in relations
        if not relation.negated
    ]
    lost: dict[str, object] = {
        "negated relations": any(relation.negated for relation in relations),
        _NO_MENTIONS: len(relations) < len(document.relations or ()),
        ODD_NAMES: word.changed,
    }
    return _table(rows), lost


def render_tables(document: Document) -> tuple[dict[str, str], dict[str, object]]:
    """The document's rows in each of TABLES, and whether it meets each of their limits."""
    title, abstract, mentions, lost = flatten(document)
    word = Names()
    name = word(document.id)
    entities = [
        [name, word(entity.id), word(entity.type), str(start), str(end), quote]
        for entity, start, end, quote in mentions
    ]
    relations = _between(document, {mention.entity.id for mention in mentions})
    rows = [[name, *_labels(r, word), *_arguments(r, word)] for r in relations]
    lost |= {
        "the type of a negated relation": any(
            r.negated and r.type not in _DENIED for r in relations
        ),
        _NO_MENTIONS: len(relations) < len(document.relations or ()),
        ODD_NAMES: word.changed,
    }
    tables = map(_table, (entities, rows, [[name, title, abstract]]))
    return dict(zip(TABLES, tables, strict=True)), lost


def _between(document: Document, mentions: set[str]) -> list[Relation]:
    return [r for r in document.relations or () if document.bare or {r.head, r.tail} <= mentions]


def _labels(relation: Relation, word: Names) -> tuple[str, str, str]:
    """The group, whether it is scored (with the corpus's trailing space), and the fine type."""
    if relation.negated:
        return _DENIED[0], "N ", _DENIED[1]
    if group := _SCORED_GROUPS.get(relation.type):
        return group, "Y ", relation.type
    return _OTHER_GROUPS.get(relation.type, _UNDEFINED), "N ", word(relation.type)


def _arguments(relation: Relation, word: Names) -> tuple[str, str]:
    return f"Arg1:{word(relation.head)}", f"Arg2:{word(relation.tail)}"


def _table(rows: list[list[str]]) -> str:
    return "".join("\t".join(row) + "\n" for row in rows)
