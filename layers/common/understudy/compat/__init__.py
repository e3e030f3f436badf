"""Keeps released names importable from their old paths, by the one table in `compat.table`.

`understudy/__init__.py` installs the finder, so this is on every cold path and imports almost nothing.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from understudy.compat.table import METHODS, MODULES, NAMES

_PACKAGE = "understudy."


def _by_module(table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The entries of a table, grouped by the module that has to answer for them now."""
    grouped: dict[str, dict[str, Any]] = {}
    for path, value in table.items():
        module, _, name = path.partition(":")
        grouped.setdefault(MODULES.get(module, module), {})[name] = value
    return grouped


_OLD_NAMES, _OLD_METHODS = _by_module(NAMES), _by_module(METHODS)
_OLD_PACKAGES = {module.rpartition(".")[0] for module in MODULES}
_KNOWN = {_PACKAGE + module for module in (*MODULES, *_OLD_NAMES, *_OLD_METHODS, *_OLD_PACKAGES)}


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _KNOWN:
            return None
        module = name.removeprefix(_PACKAGE)
        spec = None if module in MODULES else PathFinder.find_spec(name, path)
        # After an upgrade in place, a folder with only stale bytecode looks like a package with no loader.
        if spec is None or spec.loader is None:
            spec = ModuleSpec(name, None, is_package=module in _OLD_PACKAGES)
        loader: Any = _Loader(module, spec.loader)
        spec.loader = loader
        return spec


class _Loader:
    """Loads a module as `ordinary` does, or as an empty one if it has no file, and then adds its old names."""

    def __init__(self, module: str, ordinary: Any) -> None:
        self._module, self._ordinary = module, ordinary

    def __getattr__(self, name: str) -> Any:
        """Tracebacks and `importlib.resources` ask a loader for the source and the package's files."""
        return getattr(self._ordinary, name)

    def create_module(self, spec: ModuleSpec) -> None:
        """None asks for an ordinary module object."""

    def exec_module(self, module: ModuleType) -> None:
        if self._module in MODULES:
            # An import gives whatever stands here afterwards. Another thread's, begun meanwhile, still gives `module`.
            moved = sys.modules[module.__name__] = import_module(_PACKAGE + MODULES[self._module])
            vars(module)["__getattr__"] = partial(getattr, moved)
            return
        if self._ordinary:
            self._ordinary.exec_module(module)
        vars(module)["__getattr__"] = partial(_old_name, module, _OLD_NAMES.get(self._module, {}))
        for class_name, renamed in _OLD_METHODS.get(self._module, {}).items():
            holder = getattr(module, class_name)
            for old, new in renamed.items():
                setattr(holder, old, vars(holder)[new])


def _old_name(module: ModuleType, old_names: dict[str, str], name: str) -> Any:
    if name == "__all__" and old_names:  # Without it, `import *` gives only what the module itself holds.
        return [*(each for each in vars(module) if not each.startswith("_")), *old_names]
    if (path := old_names.get(name)) is None:
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
    where, _, new = path.partition(":")
    return getattr(import_module(_PACKAGE + where), new)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
