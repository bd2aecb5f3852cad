"""The only code that changes a task's or a batch's status. docs/queue.md explains the design."""
