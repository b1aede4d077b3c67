"""Statistical tests of the shuffle, and its raw output for a lab. `docs/fairness.md` describes both."""
