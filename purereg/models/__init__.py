"""Least squares and its remedies. Each remedy changes one thing about the rows.

Weights scale them (lm), a covariance whitens them (gls), Huber reweights them (rlm), and trimmed
squares selects them (lts).
"""
