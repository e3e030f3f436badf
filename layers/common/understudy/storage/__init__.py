"""Where things are kept: the ports, the records that go through them, and the code behind them."""
