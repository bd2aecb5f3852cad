"""The live test: `python -m tests.live`. docs/internals/development.md describes it."""
