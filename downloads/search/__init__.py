"""Text as searches see it: folded, packed in blocks, and matched. Nothing here knows of models."""
