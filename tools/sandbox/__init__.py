"""A real Heat engine and API in one process, over a simulated cloud."""
