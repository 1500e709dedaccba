"""What keeps least squares exact: centring, the rank, and refinement."""
