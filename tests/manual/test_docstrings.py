"""Whatever the library exports says what each of its arguments is, and what comes back."""

import inspect
import re

import pytest

import ascenseur as asc
from ascenseur import botkit, research

FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (asc, research, botkit)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_exported_function_lists_its_arguments_and_its_result(name):
    signature = inspect.signature(FUNCTIONS[name])
    text = inspect.getdoc(FUNCTIONS[name]) or ""
    listed = re.findall(r"^    \**(\w+): ", text, re.MULTILINE)
    assert [argument for argument in signature.parameters if argument not in listed] == []
    if signature.return_annotation not in (None, "None"):
        assert re.search("^(Returns|Yields):", text, re.MULTILINE)
