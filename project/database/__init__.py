"""What SQLite and MySQL need beyond Django."""
