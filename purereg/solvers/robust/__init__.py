"""What the robust solvers share."""
