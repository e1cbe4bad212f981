from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from apibank.core.errors import InputError
from apibank.core.network import is_local
from apibank.store.accounts import (
    SESSION_IDLE,
    accept,
    invite,
    invited,
    prolong_session,
    revoke,
    session_owner,
    set_role,
    withdraw_link,
)
from apibank.store.identity_provider import admit, allow_domain
from apibank.store.people import (
    WORKBENCH,
    ForbiddenError,
    Role,
    command_line_user,
    has_accounts,
    join,
    people,
    role_of,
    workers,
)


def sign_in(db, name, role=None, **options):
    return accept(db, invite(db, name, role, user=WORKBENCH, **options).secret)


def verified(email, **claims):
    return {"email": email, "email_verified": True, **claims}


def from_entra(**claims):
    return {"iss": "https://login.microsoftonline.com/a-tenant/v2.0", "tid": "a-tenant", **claims}


def test_entra_vouches_by_its_own_claim_and_says_how_to_get_that(db):
    sign_in(db, "Kim", email="kim@example.org")
    assert {admit(db, from_entra(email="Kim@example.org", xms_edov=each)) for each in (True, "1")} == {"Kim"}
    with pytest.raises(ForbiddenError, match="optional claims email and xms_edov"):
        admit(db, from_entra(email="kim@example.org"))


def test_everybody_is_a_lead_until_there_is_an_account_and_never_again(db):
    assert role_of(db, "anyone") is Role.LEAD
    invite(db, "Ana", user="Ana")
    assert (role_of(db, "Ana"), role_of(db, "anyone")) == (Role.LEAD, None)
    revoke(db, "Ana", user=command_line_user(db))
    assert (role_of(db, "Ana"), role_of(db, "anyone")) == (None, None)


def test_the_first_account_must_be_a_leads(db):
    with pytest.raises(InputError, match="first account"):
        invite(db, "Ben", Role.ANNOTATOR, user="Ben")
    with pytest.raises(InputError, match="first account"):
        allow_domain(db, "example.org", Role.VIEWER, user="Ben")
    assert (has_accounts(db), people(db)) == (False, [])


def test_someone_who_worked_by_name_is_invited_under_that_spelling(db):
    for name in ("Zoë Li", "Left", "Vi"):
        join(db, name)
    assert session_owner(db, sign_in(db, " zoe\u0308  li")) == "Zoë Li"
    sign_in(db, "vi", Role.VIEWER)
    assert workers(db) == ["Zoë Li"]


def test_no_visitor_can_take_a_name_that_has_a_leads_rights(db):
    sign_in(db, "Ana", email="ana@example.org")
    allow_domain(db, "example.org", Role.VIEWER, user="Ana")
    for number, name in enumerate([WORKBENCH, command_line_user(db), "Ana (Command Line) "]):
        with pytest.raises(InputError, match="kept for the workbench"):
            invite(db, name, user="Ana")
        assert role_of(db, admit(db, verified(f"{number}@example.org", name=name))) is Role.VIEWER


def test_a_link_works_once_even_for_many_at_once(db):
    secret = invite(db, "Ana", user="Ana").secret
    assert invited(db, secret).name == invited(db, secret).name == "Ana"
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(accept, db, secret) for _ in range(8)]
    assert sorted(isinstance(each.exception(), InputError) for each in tries) == [False] + [True] * 7


@pytest.mark.parametrize("end", ["expiry", "a newer link", "withdrawing", "revoking"])
def test_a_link_ends_with(db, clock, end):
    sign_in(db, "Ana")
    secret = invite(db, "Ben", days=2, user="Ana").secret
    {
        "expiry": lambda: clock.advance(timedelta(days=2)),
        "a newer link": lambda: invite(db, "Ben", user="Ana"),
        "withdrawing": lambda: withdraw_link(db, "Ben", user="Ana"),
        "revoking": lambda: revoke(db, "Ben", user="Ana"),
    }[end]()
    with pytest.raises(InputError, match="Ask a lead"):
        accept(db, secret)


def test_a_session_lasts_while_it_is_used(db, clock):
    used, left = sign_in(db, "Ana"), sign_in(db, "Ana")
    for _ in range(2):
        clock.advance(SESSION_IDLE - timedelta(days=1))
        prolong_session(db, used)
    prolong_session(db, left)
    assert (session_owner(db, used), session_owner(db, left)) == ("Ana", None)


def test_restoring_a_revoked_account_does_not_restore_its_sessions(db):
    sign_in(db, "Ana")
    stolen = sign_in(db, "Ben")
    revoke(db, "ben", user="Ana")
    with pytest.raises(InputError, match="revoked"):
        set_role(db, "Ben", Role.VIEWER, user="Ana")
    assert (session_owner(db, sign_in(db, "Ben")), session_owner(db, stolen)) == ("Ben", None)


def test_the_last_lead_who_can_get_in_cannot_step_down(db):
    sign_in(db, "Ana")
    secret = invite(db, "Ben", Role.LEAD, user="Ana").secret
    for stepping_down in (
        lambda: revoke(db, "Ana", user="Ana"),
        lambda: set_role(db, "Ana", Role.VIEWER, user="Ana"),
        lambda: invite(db, "Ana", Role.VIEWER, user="Ana"),
    ):
        with pytest.raises(InputError, match="without a lead"):
            stepping_down()
    accept(db, secret)
    revoke(db, "Ana", user="Ana")
    with pytest.raises(ForbiddenError):
        revoke(db, "Ben", user="Ana")


@pytest.mark.parametrize(
    "claims",
    [
        {"email": "kim@example.org"},
        {"email": "kim@example.org", "email_verified": "false"},
        {"email_verified": True},
        {"email": "kim@example.org", "email_verified": False, "xms_edov": True},
        from_entra(email="kim@example.org", xms_edov=False),
        from_entra(email="kim@example.org", email_verified=True),
        from_entra(preferred_username="kim@example.org", upn="kim@example.org", xms_edov=True),
        verified("\u212aim@example.org"),
        verified("eve@sub.example.org"),
        verified("eve@notexample.org"),
        verified("eve@example.org@example.com"),
    ],
)
def test_a_provider_does_not_let_in(db, claims):
    sign_in(db, "Kim", email="kim@example.org")
    allow_domain(db, "@Example.org", Role.VIEWER, user="Kim")
    with pytest.raises(ForbiddenError):
        admit(db, claims)
    assert people(db) == ["Kim"]


def test_an_allowed_domain_makes_accounts_but_hands_out_nobodys_work(db):
    sign_in(db, "Ana")
    join(db, "Earlier")
    allow_domain(db, "example.org", Role.ANNOTATOR, user="Ana")
    people = [verified("ben@example.org", name="Ben"), verified("eve@example.org", name="earlier")]
    assert [admit(db, each) for each in people * 2] == ["Ben", "eve@example.org"] * 2
    revoke(db, "Ben", user="Ana")
    with pytest.raises(ForbiddenError):
        admit(db, people[0])


@pytest.mark.parametrize(
    ("listening_on", "peer", "headers", "local"),
    [
        ("127.0.0.1", "127.0.0.1", {"Origin": "http://localhost:8501"}, True),
        ("::1", "::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", "127.0.0.1", {}, False),
        (None, "127.0.0.1", {}, False),
        ("127.0.0.1", "192.0.2.1", {}, False),
        ("127.0.0.1", "127.0.0.1", {"Host": "localhost.example"}, False),
        ("127.0.0.1", "127.0.0.1", {"Host": "["}, False),
        ("127.0.0.1", "127.0.0.1", {"Origin": "https://team.example"}, False),
        ("127.0.0.1", "127.0.0.1", {"X-Forwarded-Proto": "https"}, False),
        ("127.0.0.1", "127.0.0.1", {"Forwarded": "for=127.0.0.1"}, False),
    ],
)
def test_a_name_will_do_only_for_a_direct_request_on_loopback(listening_on, peer, headers, local):
    assert is_local(listening_on, peer, {"Host": "localhost:8501"} | headers) is local
