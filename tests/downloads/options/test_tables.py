from downloads.models.conditions import FILTERS, OPTIONS
from tests.schema_tables import differences, table


def test_the_printed_tables_pass():
    for options in (FILTERS, list(OPTIONS.values())):
        assert differences(table(options), options) == []


def test_a_missing_flag_and_a_row_too_many_are_found():
    text = table(FILTERS).replace("`--search`", "") + "\n| Colour | `colour` | | |"
    assert differences(text, FILTERS) == [
        "no row has --search, q",
        "not declared: | Colour | `colour` | | |",
    ]
