"""The checks that `diagnose` runs, the remedies that it offers, and the screen that it prints."""
