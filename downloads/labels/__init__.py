"""Codebooks at work: giving labels, reading them, and how far coders agree."""
