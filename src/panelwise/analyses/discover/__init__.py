"""A panel, and a leak-free estimate of how it will do."""
