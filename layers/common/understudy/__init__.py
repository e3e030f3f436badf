"""Understudy: a personal Telegram assistant that turns repeated chores into plugins."""

from understudy import compat

__version__ = "0.1.0"

compat.install()
