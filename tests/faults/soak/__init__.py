"""The soak run: `python -m tests.faults.soak`. docs/internals/soak.md describes it."""
