"""The five algorithms, on plain arrays."""
