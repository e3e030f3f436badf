"""The portrait function: connects the portrait's core to its stored objects, the table, the queue and Telegram."""
