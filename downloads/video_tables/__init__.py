"""The tables of videos on pages: those that a batch has fetched, and those to choose from."""
