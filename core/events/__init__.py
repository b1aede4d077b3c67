"""Hash chains of events, and the sequencer that puts them all in one order. Each app declares its own kinds."""
