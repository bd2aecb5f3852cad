"""The Excel workbook. openpyxl authors all of it but the comments' rows, which are streamed."""

from .workbook import write

__all__ = ["write"]
