"""Holds the docs' tables of filters and options to their declarations.

`python -m tests.schema_tables` prints both tables, to start from.
"""

import os
import re

import django


def names_of(option):
    """The parameter and the flags, by which a row of a table is known."""
    return {option.name, *option.command_flags}


def table(options):
    rows = ["| On the site | Parameter | Flag | Meaning |", "|---|---|---|---|"]
    for each in options:
        flags = ", ".join(f"`{flag}`" for flag in each.command_flags)
        values = ", ".join(f"`{value}`" for value in each.choices)
        meaning = f"{each.help} {values}".strip()
        rows.append(f"| {each.field.label or ''} | `{each.name}` | {flags} | {meaning} |")
    return "\n".join(rows)


def differences(text, options):
    """Compare the one table in a text with `FILTERS` or `OPTIONS.values()`. Wording is free.

    Each option needs a row with its parameter, its flags and its choices in code spans. Every row
    must be an option's.
    """
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    rows = {line: {span.split()[0] for span in re.findall(r"`([^`]+)`", line)} for line in lines}
    wanted = {each.name: names_of(each) | set(each.choices) for each in options}
    return [
        *(
            f"no row has {', '.join(sorted(names))}"
            for names in wanted.values()
            if not any(names <= spans for spans in rows.values())
        ),
        *(f"not declared: {line}" for line, spans in rows.items() if not spans & wanted.keys()),
    ]


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from downloads.models.conditions import FILTERS, OPTIONS

    print(table(FILTERS), table(OPTIONS.values()), sep="\n\n")
