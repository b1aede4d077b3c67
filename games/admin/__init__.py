"""Tables, rounds, sessions and events in the back office."""
