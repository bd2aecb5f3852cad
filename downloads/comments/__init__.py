"""Reading stored comments through a selection: its pages, its filters and its summary."""
