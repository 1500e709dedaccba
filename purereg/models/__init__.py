"""Least squares and its remedies. Each remedy changes one thing about the rows.

Weights scale them (linear), AR(1) whitens them (gls), Huber reweights them (rlm), and trimmed
squares selects them (lts).
"""
