"""Old names are for other people's programs. The source and the docs use the present ones."""

import ast
import re
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

from understudy.commands import COMMANDS, TAPS
from understudy.compat.table import METHODS, MODULES, NAMES

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "layers/common/understudy"


@cache
def sources():
    """Without compat, and without the ready plugins, which run in the sandbox."""
    paths = [*PACKAGE.rglob("*.py"), *(ROOT / "functions").rglob("*.py")]
    own = [path for path in paths if path.parent != PACKAGE / "compat" and path.parent.parent.name != "marketplace"]
    return {str(path.relative_to(ROOT)): ast.parse(path.read_text("utf-8")) for path in own}


@cache
def old_paths():
    """Each dotted path that only the table makes work."""
    names = [path.split(":") for path in NAMES]
    modules = {*MODULES, *(module.rpartition(".")[0] for module in MODULES), *(module for module, _ in names)}
    files = {module: PACKAGE / module.replace(".", "/") for module in modules}
    gone = {it for it, path in files.items() if not (path.with_suffix(".py").exists() or any(path.glob("*.py")))}
    renamed = {f"{MODULES.get(module, module)}.{name}" for module, name in names}
    return {f"understudy.{path}" for path in gone | renamed}


def old_paths_in(tree):
    imported, reached = {}, set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {each.asname or each.name: each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {each.asname or each.name: f"{node.module}.{each.name}" for each in node.names}
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            reached.add((node.value.id, node.attr))
    used = {*imported.values(), *(f"{imported[base]}.{name}" for base, name in reached if base in imported)}
    return sorted((used | {path.rpartition(".")[0] for path in used}) & old_paths())


def test_the_source_never_imports_through_the_table():
    assert {path: found for path, tree in sources().items() if (found := old_paths_in(tree))} == {}


def test_an_import_through_the_table_is_noticed():
    program = """
import understudy.account.menu
from understudy.agent.loop import Answer, Tool
from understudy.fetching import guard
from understudy.insight import cards
from understudy.storage.table import Item
guard.Request, guard.Fetcher
"""
    assert [path.removeprefix("understudy.") for path in old_paths_in(ast.parse(program))] == [
        *("account", "account.menu", "agent.loop.Answer", "fetching.guard.Request", "insight.cards", "storage.table")
    ]


def test_routes_and_the_tables_own_rows_lead_to_present_paths():
    handlers = [route.handler for route in (*COMMANDS.values(), *TAPS.values())]
    targets = [f"understudy.{path}" for path in (*handlers, *MODULES.values(), *NAMES.values(), *METHODS)]
    assert {
        path for each in targets for path in (each.partition(":")[0], each.replace(":", "."))
    } & old_paths() == set()


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path, tree in sources().items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path)
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_each_name_on_the_api_page_is_defined_in_the_module_that_it_gives():
    rows = re.findall(r"^\|[^|]*\| `(understudy[\w.]+)` \|([^|]+)\|", (ROOT / "docs/python-api.md").read_text(), re.M)
    listed = [(module, name) for module, names in rows for name in re.findall(r"`(\w+)`", names)]

    assert ("understudy.local.stack", "local_stack") in listed
    assert [
        (module, name) for module, name in listed if getattr(import_module(module), name).__module__ != module
    ] == []
    assert {f"{module}.{name}" for module, name in listed} & old_paths() == set()
