"""One module for each way in, the checks that they share, and the executor."""
