"""Event types, roles and their fillers come from the data, whatever it calls them."""

import json
from dataclasses import asdict, replace

import pytest

from bioextract.assembly import Findings, assemble
from bioextract.card import Card, read_card
from bioextract.document import Argument, Document, Entity, Event, Trigger
from bioextract.entities.mentions import Mention
from bioextract.events.gold import gold_events
from bioextract.events.oracle import ceiling
from bioextract.formats import jsonl
from bioextract.inventory import EVENT, SPAN, EventLabels, Inventory, Role
from bioextract.plan import Request, make_plan
from bioextract.scoring.events import Matching, score_events
from bioextract.text.segments import segment
from bioextract.training.examples import place_mentions
from bioextract.training.labels import event_labels
from tests import toy
from tests.shell import bioextract, records


def document(text, *events):
    """Events are (type, trigger word, {role: word or earlier event}, negated)."""

    def span(word):
        return text.index(word), text.index(word) + len(word)

    names = [word for word in toy.GENES + toy.DRUGS if word in text]
    entities = [Entity(n, "Gene" if n in toy.GENES else "Drug", *span(n)) for n in names]
    entities += [Entity("tail", "Domain", *span("tail"), given=False)] if "tail" in text else []
    built = tuple(
        Event(f"E{n}", kind, Trigger(*span(word)), tuple(map(Argument._make, args.items())), *flag)
        for n, (kind, word, args, *flag) in enumerate(events, 1)
    )
    return Document(text, text, entities=tuple(entities), events=built)


def corpus():
    for a in toy.GENES:
        for b in sorted(set(toy.GENES) - {a}):
            roles = {"Partner": a, "Partner2": b, "Where2": "tail"}
            yield document(f"{a} binds the {b} tail .", ("Pairing", "binds", roles))
        for drug in toy.DRUGS:
            death = ("Death", "decay", {})
            kill = ("Push", "induces", {"Partner": "E1", "Tool": drug})
            yield document(f"{drug} induces decay in {a} .", death, kill)
    yield document("We saw decay .", ("Death", "decay", {}))
    yield document("We saw no decay .", ("Death", "decay", {}, True))


def prepared(source):
    split = segment(source)
    placed = place_mentions(source, split)
    return split, placed, gold_events(source, split, placed)


def test_the_labels_say_what_each_role_takes():
    labels = event_labels(gold for source in corpus() for gold in prepared(source)[2])
    assert labels.roles == ["Partner", "Tool", "Where"]
    assert labels.signatures == {
        "Death": {},
        "Pairing": {
            "Partner": Role(["Gene"], required=True, most=2),
            "Where": Role([SPAN + "Domain"], required=True, numbered_as_lead=True),
        },
        "Push": {"Partner": Role([EVENT], required=True), "Tool": Role(["Drug"], required=True)},
    }
    assert EventLabels.from_json(json.loads(json.dumps(asdict(labels), sort_keys=True))) == labels


def test_one_slip_in_the_numbers_does_not_tie_a_role_to_the_lead():
    both = {"Partner": "ABC", "Tool": "Alfanib", "Tool2": "Betanib"}
    slip = {"Partner": "ABC", "Tool2": "Betanib"}
    text = "Alfanib and Betanib hit ABC ."
    golds = (prepared(document(text, ("Push", "hit", roles)))[2][0] for roles in (both, slip))
    signature = event_labels([*golds, *prepared(next(corpus()))[2]]).signatures["Push"]
    assert signature["Tool"] == Role(["Drug"], required=True, most=2)


@pytest.mark.parametrize("first", [0, -2], ids=["all", "no event has an argument"])
def test_gold_actions_give_back_the_gold_in_every_task(first):
    sources = list(corpus())[first:]
    labels = event_labels(gold for source in sources for gold in prepared(source)[2])
    card = Card({}, Inventory(events={"new": labels}), {})
    plan = make_plan(card, Request(schema="new", given_entities=True))
    for source in sources:
        split, placed, (gold,) = prepared(source)
        mentions = [Mention(node, node.kind, 1.0, name) for name, (_, node) in placed.items()]
        blank = replace(source, entities=tuple(e for e in source.entities if e.given))
        found = assemble(blank, split, [Findings(mentions, graph=ceiling(gold, labels))], plan)
        assert [([r for r, _ in e.args], e.negated) for e in found.events] == [
            ([r for r, _ in e.args], e.negated) for e in source.events
        ]
        assert not source.entities or score_events(found, source, Matching(task=2)).total.f1 == 100


def test_the_neural_policy_learns_a_new_schema_with_roll_outs(toy_model, tmp_path):
    sources = list(corpus())
    (tmp_path / "new.jsonl").write_text("".join(map(jsonl.render, sources + sources[-2:] * 5)))
    (tmp_path / "new.toml").write_text(
        f"encoder = {{ model = {json.dumps(str(toy_model))}, frozen = true }}\n"
        "training = { epochs = 30, batch_pieces = 120, head_rate = 4e-3 }\n"
        "events = { roll_out_share = 0.5 }\n"
        'corpus = [{ name = "n", schema = "new", layers = ["events"], train = "new.jsonl" }]'
    )
    model = tmp_path / "model"
    bioextract("train", tmp_path / "new.toml", "--data", tmp_path, "-o", model)
    assert read_card(model).inventory.events.keys() == {"ge", "new"}

    stdin = "".join(map(jsonl.render, [sources[0], sources[4], sources[-2]]))
    flags = ["--model", model, "--schema", "new", "--given-entities"]
    pairing, push, bare = records(bioextract("run", *flags, stdin=stdin).stdout)
    roles = [
        {e["type"]: [a["role"] for a in e["args"]] for e in r["events"]}
        for r in (pairing, push, bare)
    ]
    assert roles == [
        {"Pairing": ["Partner", "Partner2", "Where2"]},
        {"Death": [], "Push": ["Partner", "Tool"]},
        {"Death": []},
    ]
    assert [(e["type"], e["text"]) for e in pairing["entities"][2:]] == [("Domain", "tail")]
