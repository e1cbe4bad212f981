"""`st.login`, against a provider on loopback."""

import pytest
from playwright.sync_api import expect

from apibank.store.accounts import invite, revoke
from apibank.store.dialogues import iterate_dialogues
from apibank.store.identity_provider import allow_domain
from apibank.store.people import WORKBENCH, Role

from support.browsing import second_tab, stranger
from support.oidc_provider import CLIENT_ID, CLIENT_SECRET, oidc_provider
from support.servers import App
from support.team_steps import cookies_of, downloaded_from, expect_sign_in, status_of


def log_in(page, email, name="", verified=True):
    page.get_by_role("button", name="Sign in with your organisation").click()
    page.get_by_label("Email").fill(email)
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Verified").set_checked(verified)
    page.get_by_role("button", name="Continue").click()


def register(app, metadata):
    (app.folder / ".streamlit").mkdir()
    (app.folder / ".streamlit" / "secrets.toml").write_text(
        f'[auth]\nredirect_uri = "{app.url}/oauth2callback"\ncookie_secret = "{"0123456789" * 4}"\n'
        f'client_id = "{CLIENT_ID}"\nclient_secret = "{CLIENT_SECRET}"\nserver_metadata_url = "{metadata}"\n'
    )


def saved_demo(page, app, db):
    story = next(iterate_dialogues(db, "starter")).dialogue.id
    page.goto(f"{app.url}/demo?dataset=starter&story={story}")
    return downloaded_from(page, "Save as file"), cookies_of(page)


@pytest.mark.long
def test_entra_lets_in_the_owner_of_an_address_whose_files_go_to_nobody_else(db, tmp_path, browser):
    app, ana, ben = App(tmp_path), stranger(browser), stranger(browser)
    invite(db, "Ana", Role.LEAD, email="ana@example.org", user=WORKBENCH)
    invite(db, "Ben", Role.VIEWER, email="ben@example.org", user=WORKBENCH)
    with oidc_provider(entra=True) as metadata:
        register(app, metadata)
        with app:
            ben.goto(app.url)
            log_in(ben, "ana@example.org", verified=False)
            expect(ben.get_by_text("did not vouch for an email address")).to_be_visible()
            ben.get_by_role("button", name="Use another account").click()
            ana.goto(app.url)
            for page, name in ((ana, "Ana"), (ben, "Ben")):
                log_in(page, f"{name}@example.org")
                expect(page.get_by_text(f"Working as {name}")).to_be_visible()

            file, cookies = saved_demo(ana, app, db)
            assert [status_of(file, each) for each in (cookies, None, cookies_of(ben))] == [200, 403, 403]
            other_tab = second_tab(ana)
            other_tab.get_by_role("button", name="Sign out").click()
            other_tab.get_by_role("button", name="Sign out of this browser").click()
            expect_sign_in(other_tab)
            assert status_of(file, cookies) == 403
            log_in(other_tab, "ana@example.org")
            expect(other_tab.get_by_text("Working as Ana")).to_be_visible()

            file, cookies = saved_demo(ben, app, db)
            assert status_of(file, cookies) == 200
            revoke(db, "Ben", user="Ana")
            assert status_of(file, cookies) == 403
    assert "Traceback" not in app.log.read_text()


def test_an_identity_provider_lets_in_only_verified_addresses_that_are_invited_or_allowed(db, tmp_path, browser):
    app, page = App(tmp_path), stranger(browser)
    with oidc_provider() as metadata:
        register(app, metadata)
        with app:
            page.goto(f"{app.url}/write")
            expect_sign_in(page)
            expect(page.get_by_text("apibank users invite YOUR_NAME --role lead --email")).to_be_visible()
            invite(db, "Ana", Role.LEAD, email="ana@example.org", user=WORKBENCH)
            page.reload()

            log_in(page, "ana@example.org", verified=False)
            expect(page.get_by_text("did not vouch for an email address")).to_be_visible()
            page.get_by_role("button", name="Use another account").click()
            log_in(page, "ben@example.org", name="Ana")
            expect(page.get_by_text("ben@example.org has no access")).to_be_visible()
            allow_domain(db, "example.org", Role.VIEWER, user="Ana")
            page.reload()
            expect(page.get_by_text("Working as ben@example.org, viewer")).to_be_visible()
            revoke(db, "ben@example.org", user="Ana")
            page.get_by_role("link", name="APIs").click()
            page.get_by_role("button", name="Use another account").click()

            log_in(page, "Ana@Example.org")
            expect(page.get_by_text("Working as Ana, lead")).to_be_visible()
            app.restart()
            page.goto(f"{app.url}/team")
            expect(page.get_by_role("heading", name="Allowed domains")).to_be_visible()
            page.get_by_role("button", name="Sign out").click()
            page.get_by_role("button", name="Sign out of this browser").click()
            expect_sign_in(page)
    assert "Traceback" not in app.log.read_text()
