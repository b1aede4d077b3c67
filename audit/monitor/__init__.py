"""The live RTP monitor: it grades decisions, splits actual less theoretical RTP into mistakes and luck, and alerts."""
