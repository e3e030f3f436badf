import re
from pathlib import Path
from string import Formatter

import pytest

import understudy
from understudy.texts import LANGUAGES, entries, say

PACKAGE = Path(understudy.__file__).parent
AREAS = sorted(path.stem for path in (PACKAGE / "texts").glob("*.toml"))
FILES = [path for path in PACKAGE.rglob("*.py") if {"marketplace", "compat"}.isdisjoint(path.parts)]
SOURCE = "\n".join(path.read_text("utf-8") for path in FILES)


def fields(text):
    return [(name, spec) for _, name, spec, _ in Formatter().parse(text) if name]


@pytest.mark.parametrize("area", AREAS)
def test_each_text_is_in_both_languages_with_the_same_values(area):
    for name, texts in entries(area).items():
        assert tuple(texts) == LANGUAGES, name
        assert {field for field, _ in fields(texts["en"])} == {field for field, _ in fields(texts["ru"])}, name
        for language, forms in (("en", 2), ("ru", 3)):
            assert all(spec.count("|") in (0, forms - 1) for _, spec in fields(texts[language])), name


def test_each_key_in_the_code_is_in_the_catalogue():
    used = re.findall(rf'"({"|".join(AREAS)})\.(\w+)"', SOURCE)
    assert len(used) > 300
    missing = {f"{area}.{name}" for area, name in used if name not in entries(area)}
    assert {key for key in missing if not key.endswith((".py", ".toml", ".txt", ".json", ".on"))} == set()


@pytest.mark.parametrize(
    ("count", "form"), [(1, "день"), (2, "дня"), (5, "дней"), (11, "дней"), (21, "день"), (112, "дней")]
)
def test_russian_plurals(count, form):
    assert say("ru", "insight.near_too_few", turns=0, days=count).endswith(f"{count} {form}")


def test_a_value_is_never_read_as_a_template():
    assert say("en", "schedules.reminder", text="{text} {0.__class__}") == "⏰ {text} {0.__class__}"
