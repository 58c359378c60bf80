"""All use of Heat's private methods, its database and its RPC."""
