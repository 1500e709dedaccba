"""Arrays in, arrays out: the numerical methods under the statistics."""
