"""The base of the routes that need an operator key, and the routes that manage keys and origins."""
