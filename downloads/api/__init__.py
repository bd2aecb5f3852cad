"""The API for scripts. It reads JSON, and calls the forms and functions that the pages call."""
