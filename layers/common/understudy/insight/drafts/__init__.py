"""Having the model write a plugin, and trying it on past requests. Nothing here needs a daily run."""
