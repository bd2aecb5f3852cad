"""The API's client, and a fetch's paging and prefetching. Nothing here knows of Django models."""
