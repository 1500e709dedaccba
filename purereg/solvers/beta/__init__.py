"""What surrounds the incomplete beta function: its density, its inverse, and large shapes."""
