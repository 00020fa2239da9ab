"""Text to actions: the cache, the model loop, the tools and the store."""
