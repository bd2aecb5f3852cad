"""The soak run: `python -m tests.faults.soak`. docs/soak.md describes it."""
