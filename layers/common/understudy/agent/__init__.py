"""The model at work: the tool-calling loop, the tools and the system prompt. Chat and the tick both use it."""
