"""The live RTP monitor: it grades decisions, splits actual less theoretical RTP into player error and variance."""
