"""What a template asks for: zones, definitions and per-member values."""
