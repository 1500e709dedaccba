"""What surrounds reml.py's likelihood: the search for its peak, and what its shape says."""
