"""Understudy as one process: the four handlers on SQLite, with long polling and a timer."""
