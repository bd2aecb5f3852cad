"""From stored comments to what a file holds: its rows, its About sheet and its name."""
