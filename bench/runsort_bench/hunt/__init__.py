"""Hunts for losses among workloads that are drawn at random.  See docs/benchmarking.md."""
