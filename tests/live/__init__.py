"""The live test: `python -m tests.live`. docs/development.md describes it."""
