"""Tests, intervals and comparisons that start from a fit."""
