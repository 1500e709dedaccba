"""The textbook's tests and measures."""
