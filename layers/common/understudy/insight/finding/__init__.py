"""The daily search for a chore, a recurring failure or an unused plugin."""
