"""How an address or a script names a download: /tasks/7/ and task-7, /batches/3/ and batch-3."""

from typing import NamedTuple

from django.urls import register_converter

FOLDERS = {"task": "tasks", "batch": "batches", "watch": "watches"}


class Key(NamedTuple):
    kind: str
    number: int

    def __str__(self) -> str:
        return f"{self.kind}-{self.number}"


class KeyConverter:
    regex = f"(?:{'|'.join(FOLDERS.values())})/[0-9]{{1,18}}"

    def to_python(self, text: str) -> Key:
        folder, number = text.split("/")
        return Key(next(kind for kind in FOLDERS if FOLDERS[kind] == folder), int(number))

    def to_url(self, key: Key) -> str:
        return f"{FOLDERS[key.kind]}/{key.number}"


register_converter(KeyConverter, "key")
