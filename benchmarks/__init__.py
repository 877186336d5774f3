"""Benchmarks. Each module runs as `python -m benchmarks.NAME`; see docs/benchmarks.md."""
