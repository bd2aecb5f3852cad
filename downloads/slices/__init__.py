"""What a worker does with a claim: expand a batch, fetch and store, or publish a file."""
