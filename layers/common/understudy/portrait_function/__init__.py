"""The portrait function: the portrait's core joined to its objects, the table, the queue and Telegram."""
