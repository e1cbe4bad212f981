import pytest

from apibank.store.accounts import accept, session_owner
from apibank.store.datasets import get_dataset


def test_the_command_invites_changes_and_revokes(db, cli):
    assert "no accounts" in cli("users").stdout
    assert "http://127.0.0.1:8501/join#" in cli("users", "invite", "Ana").stdout
    invited = cli("users", "invite", "Ben", "--email", "Ben@Example.org", "--url", "https://team.example/", "--json")
    address, _, secret = invited.json["link"].partition("#")
    session = accept(db, secret)
    assert (address, session_owner(db, session)) == ("https://team.example/join", "Ben")
    cli("users", "role", "ben", "viewer")
    cli("users", "revoke", "Ana", "--link")
    listed = [(each["name"], each["role"], each["state"], each["email"]) for each in cli("users", "--json").json]
    assert listed == [("Ana", "lead", "needs a link", None), ("Ben", "viewer", "active", "ben@example.org")]
    assert (cli("users", "revoke", "Ben").status, session_owner(db, session)) == (0, None)
    cli("users", "allow", "example.org")
    assert "Anyone at example.org" in cli("users").stdout
    cli("users", "disallow", "example.org")
    assert "Anyone" not in cli("users").stdout


def test_a_command_has_a_leads_rights_whoever_runs_it(db, cli, monkeypatch):
    monkeypatch.setenv("APIBANK_USER", "Vi")
    cli("users", "invite", "Ana")
    cli("users", "invite", "Vi", "--role", "viewer")
    assert cli("datasets", "create", "new").status == 0
    assert get_dataset(db, "new").created_by == "Vi (command line)"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["invite", " "], "Give a name"),
        (["invite", "Ben", "--email", "ben"], "not an email address"),
        (["invite", "Ben", "--email", "ana@example.org"], "account of Ana"),
        (["invite", "Ben", "--days", "0"], "1 to 90 days"),
        (["invite", "Ben", "--url", "team.example"], "in full"),
        (["revoke", "Ben"], "no account 'Ben'"),
        (["allow", "ben@example.org"], "not a domain"),
        (["disallow", "example.org"], "no allowed domain"),
    ],
)
def test_bad_input_changes_nothing(db, cli, arguments, cause):
    cli("users", "invite", "Ana", "--email", "ana@example.org")
    refused = cli("users", *arguments)
    assert (refused.status, cause in refused.stderr, len(cli("users", "--json").json)) == (2, True, 1)
