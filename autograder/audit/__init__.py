"""Proofs that the checks, the questions and the releases are sound. Each yields its faults."""
