"""What every fit can do, whichever estimator made it."""
