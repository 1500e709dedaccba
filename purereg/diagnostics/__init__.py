"""What is wrong with a model's errors? One module for each kind of trouble."""
