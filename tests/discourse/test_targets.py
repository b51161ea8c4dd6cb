from bioextract.discourse.outline import outline
from bioextract.discourse.targets import GoldConnective, GoldLink, unit_targets
from bioextract.document import DiscourseRelation, Document, find_fault
from bioextract.text.segments import segment
from bioextract.training.excerpts import bare_aims, rewordings


def relation(text, kind, sense, connective, arg1, arg2):
    def parts(quotes):
        return tuple((text.index(q), text.index(q) + len(q)) for q in quotes.split("|") if q)

    return DiscourseRelation(arg2, kind, sense, *map(parts, (connective, arg1, arg2)))


def units_of(document):
    return outline(document, segment(document))


def test_headings_are_no_units_and_no_part_of_one():
    text = "A title\n\nAbstract\n\nAIM: To see. It grew. RESULTS: It died.\n\nMethods\n\nWe dug."
    assert [
        (" ".join(u.texts[u.first :]), u.section, u.opens_section, u.opens_paragraph)
        for u in units_of(Document("1", text))
    ] == [
        ("a title", None, False, True),
        ("to see .", "introduction", True, True),
        ("it grew .", "introduction", False, False),
        ("it died .", "results", True, False),
        ("we dug .", "methods", True, True),
    ]


def test_relations_become_targets_of_the_sentence_that_holds_them():
    text = "Cells grew. Rats ate. Mice, in contrast, died because of it. This shows that it harms."
    relations = [
        relation(text, "Explicit", "Contrast", "in contrast", "Cells grew", "Mice|died"),
        relation(text, "Explicit", "Cause.Reason", "because of", "died", "it."),
        relation(text, "AltLex", "Cause.Claim", "This shows", "Rats ate. Mice", "This shows that"),
    ]
    cells, rats, mice, claim = unit_targets(relations, units_of(Document("1", text)))
    assert (cells.as_arg1, rats.as_arg1) == ([(0, 1)], [])
    assert mice.connectives == [
        GoldConnective(3, [2, 3], None, (0, 5), True, "Contrast", None),
        GoldConnective(7, [6, 7], (5, 5), (8, 9), False, "Cause.Reason", None),
    ]
    assert mice.links == [GoldLink("Explicit", "Contrast", 2, 2)]
    assert (claim.links, claim.altlex) == ([GoldLink("AltLex", "Cause.Claim", 1, 2)], (0, 1))


def test_an_aim_is_cut_from_its_main_clause_with_the_relations_inside_it():
    text = "It was late. To stop growth by starving cells, we dug. They fed to live."
    relations = (
        relation(text, "Explicit", "Purpose.Goal", "To", "we dug", "stop growth by starving cells"),
        relation(text, "Explicit", "Purpose.Enablement", "by", "stop growth", "starving cells"),
        relation(text, "Explicit", "Purpose.Goal", "to l", "They fed", "ive"),
    )
    (aim,) = bare_aims(Document("1", text, discourse=relations))
    (kept,) = aim.discourse
    assert aim.text == "To stop growth by starving cells." and find_fault(aim) is None
    assert aim.text[slice(*kept.connective[0])] == "by"


def test_a_connective_is_reworded_in_the_sentences_of_its_relation():
    text = "It was late. Despite the cold, they grew and we left. Then mice died despite care."
    relations = (
        relation(text, "Explicit", "Concession", "Despite", "they grew", "the cold"),
        relation(text, "Explicit", "Conjunction", "and", "they grew", "we left"),
        relation(text, "Explicit", "Temporal", "Then", "we left", "mice died"),
        relation(text, "Explicit", "Concession", "despite", "mice died", "care"),
    )
    source = Document("1", text, discourse=relations)
    (new,) = rewordings([source], {"despite": ["in spite of"], "absent": ["lacking"]}, seed=1)
    assert new.text == "In spite of the cold, they grew and we left."
    assert [[new.text[a:b] for a, b in r.connective + r.arg1 + r.arg2] for r in new.discourse] == [
        ["In spite of", "they grew", "the cold"],
        ["and", "they grew", "we left"],
    ]
