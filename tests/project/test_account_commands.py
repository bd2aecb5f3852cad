"""The account commands, on an installation that has never been started."""

import pytest

pytestmark = pytest.mark.slow


def test_createsuperuser_works_before_the_first_start(manage):
    result = manage("createsuperuser", "--noinput", "--username", "ada", "--email", "a@example.org")
    assert (result.returncode, result.stdout) == (0, "Superuser created successfully.\n")


def test_changepassword_names_the_missing_account_before_the_first_start(manage):
    result = manage("changepassword", "admin")
    assert (result.returncode, result.stderr) == (1, "CommandError: user 'admin' does not exist\n")


def test_ending_a_lockout_works_before_the_first_start(manage):
    result = manage("axes_reset_username", "ada")
    assert (result.returncode, result.stdout) == (0, "No attempts found.\n")
