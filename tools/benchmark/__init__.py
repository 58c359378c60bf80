"""Measure the zoned group against the stock one, side by side."""
