"""Models of the errors: arrays in, a whitener out."""

__all__: list[str] = []
