"""The table, the leases and the queues in one SQLite database."""
