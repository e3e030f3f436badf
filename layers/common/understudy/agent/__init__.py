"""The tool-calling loop, the model's tools and the system prompt, shared by chat and the tick."""
