"""Links, the API client and its stand-in. Nothing here knows of Django models."""
