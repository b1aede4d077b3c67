"""The base of the routes that an operator key opens, and those that manage keys and origins."""
