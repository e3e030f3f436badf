"""Offering a plugin to the owner, and acting on their answer."""
