"""The shipped Russian model, and what `run` says about a text in the wrong script."""

from bioextract.formats.brat_config import find_types
from tests.shell import bioextract, lines, records

RUSSIAN = {"id": "r", "text": "Обследовано 40 больных раком желудка. Все получали цисплатин."}
ENGLISH = {"id": "e", "text": "Forty patients had gastric cancer."}
KOREAN = {"id": "k", "text": "위암 환자 사십 명을 조사하였다."}


def test_ru_finds_nested_mentions_in_its_own_labels_and_sends_english_to_en():
    result = bioextract("run", "--model", "ru", stdin=lines(RUSSIAN, ENGLISH))
    record = records(result.stdout)[0]
    assert len(record["sentences"]) == 2 and "relations" not in record
    assert {(entity["type"], entity["text"]) for entity in record["entities"]} >= {
        ("NUMBER", "40"),
        ("PERSON", "больных"),
        ("DISO", "раком желудка"),
        ("ANATOMY", "желудка"),
        ("CHEM", "цисплатин"),
    }
    assert "e is in Latin script" in result.stderr and "use --model en" in result.stderr
    assert "Cyrillic script" not in result.stderr


def test_a_foreign_script_is_named_once_and_counted():
    result = bioextract("run", stdin=lines(ENGLISH, RUSSIAN, KOREAN, RUSSIAN | {"id": "r2"}))
    assert len(records(result.stdout)) == 4
    first, second, count = (line for line in result.stderr.splitlines() if "script" in line)
    assert "r is in Cyrillic script" in first and first.endswith("use --model ru")
    assert "k is in Hangul script" in second and "no shipped model" in second
    assert "2 documents in Cyrillic script" in count


def test_a_layer_that_ru_lacks_is_an_error():
    result = bioextract("run", "--model", "ru", "--layers", "entities,events", status=2)
    assert "the model has no events layer; it offers entities" in result.stderr


def test_brat_offers_the_curator_the_types_that_were_not_found(tmp_path):
    bioextract("run", "--model", "ru", "--format", "brat", "-o", tmp_path, stdin=lines(RUSSIAN))
    assert "\tDISO " in (tmp_path / "r.ann").read_text("utf-8")
    assert len(find_types(tmp_path).entities) == 40
