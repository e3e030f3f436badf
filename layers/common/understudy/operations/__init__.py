"""What an operator does to a deployed stack or a home folder. The command line is its only caller."""
