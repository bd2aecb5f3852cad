"""The processes that `serve` and `worker` run, and how they start and stop."""
