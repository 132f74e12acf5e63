"""The live page: what it knows, and its server."""
