"""The rows of each page. A list costs the same few queries however many rows it has."""
