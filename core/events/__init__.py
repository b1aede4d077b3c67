"""Hash chains of events, and the sequencer that puts them all in one order. This app knows nothing of the rest."""
