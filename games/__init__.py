"""Tables, sessions and rounds, around a pure rules engine."""
