"""Counts a body's values before it is parsed, as each takes far more memory than its text."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.parser import Parser

from downloads.api import uploads
from downloads.api.errors import invalid
from downloads.limits import LINKS_PER_SUBMISSION
from downloads.links import check_link_count, check_row_length

# Every value but the first follows one of the three marks. A string may hold any of them.
_MARK_OR_STRING = re.compile(r'[,\[{]|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_FOR_THE_OPTIONS = 100


class CountingParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        """An uploaded list becomes the field `file` of its options."""
        if not uploads.is_upload(request):
            return _parse(request.body)
        file, text = uploads.parts_of(request)
        with suppress(json.JSONDecodeError, UnicodeDecodeError):
            if isinstance(options := _parse(text), dict):
                return {"file": file} | options
        raise invalid("options", _("It must be a JSON object."))


def _parse(data: bytes) -> Any:
    """`links` is the only list that the API takes, so a body of many values has too many."""
    text = data.decode(json.detect_encoding(data), "surrogatepass")
    tokens = islice(_MARK_OR_STRING.finditer(text), 4 * LINKS_PER_SUBMISSION)
    lengths = [token.end() - token.start() for token in tokens]
    check_link_count((len(lengths) - _FOR_THE_OPTIONS) // 2)
    check_row_length(max(lengths, default=0))
    return json.loads(text)
