"""Find the YouTube links in an uploaded list."""
