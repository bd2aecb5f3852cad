"""Rows in, file out. Each format is imported on first use, since openpyxl is slow to load."""

from .export import COLUMNS, About, Cell, Export, Row, Writer
from .registry import choices, writer

__all__ = ["COLUMNS", "About", "Cell", "Export", "Row", "Writer", "choices", "writer"]
