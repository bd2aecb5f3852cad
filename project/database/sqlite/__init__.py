"""Django's SQLite backend, with what a database file needs before its first use."""
