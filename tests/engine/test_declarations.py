"""What must agree with the one declaration of each house rule."""

import inspect
from typing import get_args

import attrs
import pytest
from support import ROOT

from ascenseur import Rules
from ascenseur.analysis.charts.wording import Words
from ascenseur.cli.options import RULE_FLAGS
from ascenseur.engine.house_rules import CHOICES
from ascenseur.engine.scoring import SCORINGS, ScoringName
from ascenseur.research import encoding_for

ARGUMENTS = inspect.signature(Rules).parameters
HOUSE_VALUES = [
    (name, value) for name, choice in CHOICES.items() for value in list(choice.values)[1:]
]


def test_every_argument_of_rules_has_a_flag():
    fields = {field.name for field in attrs.fields(Rules) if field.init}
    assert set(RULE_FLAGS) - {"rules_file", "no_hook"} == fields == set(ARGUMENTS) - {"unplayed"}


@pytest.mark.parametrize("choice", CHOICES.values(), ids=CHOICES)
def test_the_type_and_the_default_of_an_argument_are_those_declared(choice):
    argument = ARGUMENTS[choice.name]
    assert argument.default == choice.classic
    assert tuple(choice.values) == (get_args(argument.annotation) or (False, True))


def test_the_type_of_a_scorings_name_lists_them_all():
    assert get_args(ScoringName) == tuple(SCORINGS)


@pytest.mark.parametrize(("name", "value"), HOUSE_VALUES)
def test_each_value_is_described_encoded_and_in_the_manual(name, value):
    rules = Rules(**{name: value})
    assert rules.variations == {name: value}
    assert name.replace("_", " ") in str(rules)
    sentences = {
        tuple(Words(language, rules).house_rules(rules)) for language in ("en", "fr", "ru")
    }
    assert [len(each) for each in sentences] == [1, 1, 1]
    assert encoding_for(rules).version > 1
    manual = (ROOT / "docs" / "rules.md").read_text(encoding="utf-8").splitlines()
    (row,) = (line for line in manual if line.startswith(f"| `{name}` |"))
    assert str(value).lower() in row
