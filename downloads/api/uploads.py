"""A list of links that is sent as a file, with the JSON of its options beside it."""

from typing import Any

from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _
from pydantic import BaseModel

from downloads.api.errors import invalid

MULTIPART = "multipart/form-data"
OPERATIONS = ("submit_links", "add_watch")


def is_upload(request: HttpRequest) -> bool:
    match = request.resolver_match
    return request.content_type == MULTIPART and bool(match and match.url_name in OPERATIONS)


def parts_of(request: HttpRequest) -> tuple[UploadedFile, bytes]:
    """Return the list and the options. Some clients send the options as a file too."""
    try:
        fields, files = request.POST, request.FILES
    except (MultiPartParserError, TooManyFieldsSent, TooManyFilesSent) as error:
        raise invalid("body", _("It cannot be read as multipart/form-data.")) from error
    for name in [*fields, *files]:
        if name not in ("file", "options"):
            message = _("Send the list in the part file, and the rest as JSON in the part options.")
            raise invalid(name, message)
        if len(fields.getlist(name)) + len(files.getlist(name)) > 1:
            raise invalid(name, _("Send this part only once."))
    if not (lists := files.getlist("file")):
        raise invalid("file", _("Send a file with its name, as curl -F file=@links.csv does."))
    options = [each.encode() for each in fields.getlist("options")]
    options += [each.read() for each in files.getlist("options")]
    return lists[0], b"".join(options) or b"{}"


def schema_with(options: type[BaseModel]) -> dict[str, Any]:
    """ninja describes only one kind of body for an operation, so this is added to its schema."""
    parts = {
        "file": {"type": "string", "format": "binary", "description": "A list of links."},
        "options": {"$ref": f"#/components/schemas/{options.__name__}"},
    }
    form = {
        "type": "object",
        "properties": parts,
        "required": ["file"],
        "additionalProperties": False,
    }
    encoding = {"options": {"contentType": "application/json"}}
    return {"requestBody": {"content": {MULTIPART: {"schema": form, "encoding": encoding}}}}
