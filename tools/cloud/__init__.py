"""A throw-away OpenStack cloud on loopback: ``python -m tools.cloud``."""
