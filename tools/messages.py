"""Keeps the translations in step with the code, without gettext: `make messages`."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
PO_FILE = ROOT / "project/locale/zh_Hans/LC_MESSAGES/django.po"
MO_FILE = PO_FILE.with_suffix(".mo")

KEYWORDS = extract.DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def sources() -> Iterator[tuple[Path, str]]:
    for package in ("project", "downloads", "social"):
        for path in sorted((ROOT / package).rglob("*.py")):
            yield path, path.read_text()
    for path in sorted((ROOT / "templates").rglob("*.*")):
        # Django turns a template into calls of gettext. Unindented, they scan as Python.
        yield path, "\n".join(map(str.lstrip, templatize(path.read_text()).splitlines()))


def messages_in_code() -> Catalog:
    catalog = Catalog()
    for path, code in sources():
        for line, text, _, context in extract.extract("python", BytesIO(code.encode()), KEYWORDS):
            catalog.add(text, locations=[(str(path.relative_to(ROOT)), line)], context=context)
    return catalog


def translations() -> Catalog:
    with PO_FILE.open("rb") as file:
        return pofile.read_po(file)


def compiled(catalog: Catalog) -> bytes:
    mofile.write_mo(output := BytesIO(), catalog)
    return output.getvalue()


def main() -> None:
    catalog = translations()
    catalog.update(messages_in_code(), no_fuzzy_matching=True, update_creation_date=False)
    with PO_FILE.open("wb") as file:
        pofile.write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)
    MO_FILE.write_bytes(compiled(translations()))
    missing = [message for message in catalog if not any(message.string or ())]
    print(f"{len(catalog)} messages in {PO_FILE.relative_to(ROOT)}, {len(missing)} to translate.")


if __name__ == "__main__":
    main()
