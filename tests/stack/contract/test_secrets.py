"""Secrets behave alike in SSM and in files."""

import pytest

from tests.stack.on_sqlite import on_both
from understudy.storage.secrets import plugin_folder, plugin_secret

pytestmark = on_both


@pytest.fixture
def secrets(stack):
    return stack.edges.secrets


def test_a_secret_is_empty_until_it_is_put_and_then_is_the_last_value(secrets):
    name = plugin_secret(1001, "rates", "api.example.com", "key")
    assert secrets.get(name) == ""
    for value in ("first", "ключ 2"):
        secrets.put(name, f" {value}\n")
        assert secrets.get(name) == value


def test_erasing_takes_one_folder_and_none_whose_name_only_begins_alike(secrets):
    names = [plugin_secret(*it, "api.example.com", "key") for it in ((1001, "rates"), (1001, "rates-2"), (10010, "a"))]
    for name in names:
        secrets.put(name, "kept")
    for _ in range(2):
        secrets.erase(plugin_folder(1001, "rates"))
    assert [secrets.get(name) for name in names] == ["", "kept", "kept"]
    secrets.erase(plugin_folder(1001))
    assert [secrets.get(name) for name in names] == ["", "", "kept"]
