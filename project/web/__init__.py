"""Pages and helpers that belong to no app."""
