"""The arithmetic of spreading members over zones and failure domains."""
