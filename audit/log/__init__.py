"""The audit log: a Merkle tree over every event in the sequencer's order, and signed checkpoints of it."""
