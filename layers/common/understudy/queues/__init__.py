"""The messages of the three queues, and how a function works through a batch of them."""
