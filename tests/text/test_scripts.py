import pytest

from bioextract.text.scripts import common_scripts, main_script


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("TNF-α and NF-κB rose by 20%.", "Latin"),
        ("Уровень IL-6 и TNF вырос у больных.", "Cyrillic"),
        ("肺癌の患者におけるＥＧＦＲ変異の頻度", "CJK"),
        ("αβγ = 3.14", None),
        ("", None),
    ],
)
def test_the_script_of_a_text_is_that_of_most_of_its_letters(text, script):
    assert main_script(text) == script


def test_a_stray_text_gives_a_corpus_no_second_script():
    assert common_scripts(["Больные поправились."] * 9 + ["The patients recovered."]) == [
        "Cyrillic"
    ]
