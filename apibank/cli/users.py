"""`apibank users`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from apibank.cli.common import (
    DbOption,
    JsonOption,
    acting_user,
    pass_options_on,
    print_json,
    print_table,
    say,
    workspace,
)
from apibank.core.network import is_whole_url
from apibank.core.phrases import in_utc

if TYPE_CHECKING:
    from apibank.store.accounts import Account

commands = typer.Typer()
users = typer.Typer()
commands.add_typer(users, name="users")

NameArgument = Annotated[str, typer.Argument(help="The person's name, as it is recorded with their work.")]
DomainArgument = Annotated[str, typer.Argument(help="What follows the @, such as example.org.")]
RoleName = Literal["viewer", "annotator", "lead"]


@users.callback(invoke_without_command=True)
def list_all(context: typer.Context, db: DbOption = None, as_json: JsonOption = False) -> None:
    """List the accounts, or manage who may sign in."""
    if context.invoked_subcommand:
        pass_options_on(context, db, as_json)
        return

    from apibank.core.network import HOW_TO_SET_UP
    from apibank.store import accounts
    from apibank.store.identity_provider import allowed_domains

    database = workspace(db)
    listed = accounts.list_accounts(database)
    if as_json:
        print_json(list(map(_described, listed)))
    elif listed:
        rows = ((each.name, each.role, each.state, each.email, each.seen_on, _expiry(each)) for each in listed)
        print_table(("Name", "Role", "State", "Email", "Last seen", "Unused link until"), rows)
        for domain, role in allowed_domains(database).items():
            say(f"Anyone at {domain} may sign in as {role.one}.")
    else:
        say(f"There are no accounts, so a person at this machine just gives a name. To begin: {HOW_TO_SET_UP}")


@users.command()
def invite(
    name: NameArgument,
    role: Annotated[
        RoleName | None, typer.Option(help="Default: their earlier role, or annotator. The first account is a lead's.")
    ] = None,
    email: Annotated[str | None, typer.Option(help="Lets them sign in through your identity provider too.")] = None,
    days: Annotated[int, typer.Option(help="How long the link is valid.")] = 7,
    url: Annotated[
        str, typer.Option(envvar="APIBANK_URL", help="The address at which people open the app.")
    ] = "http://127.0.0.1:8501",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs a person in, once. This also restores someone who was revoked."""
    from apibank.core.errors import InputError
    from apibank.store import accounts
    from apibank.store.people import Role, has_accounts

    if not is_whole_url(url):
        raise InputError("Give --url in full, such as https://workbench.example.org.")
    database = workspace(db)
    first = not has_accounts(database)
    made = accounts.invite(database, name, role and Role(role), email=email, days=days, user=acting_user(database))
    account = made.account
    if as_json:
        print_json(_described(account) | {"link": made.link(url)})
        return
    say(f"This link signs {account.name} in as {account.role.one}. It works once, until {_expiry(account)}:")
    say(made.link(url))
    if first:
        say("From now on, every page needs sign-in.")


@users.command()
def role(name: NameArgument, role: RoleName, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Change a person's role, at once."""
    from apibank.store import accounts
    from apibank.store.people import Role

    database = workspace(db)
    account = accounts.set_role(database, name, Role(role), user=acting_user(database))
    _report(_described(account), f"{account.name} is now {account.role.one}.", as_json)


@users.command()
def revoke(
    name: NameArgument,
    link_only: Annotated[bool, typer.Option("--link", help="Only withdraw their unused link.")] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take away a person's access, at once.

    They are signed out everywhere, and their link stops working. Their work stays.
    """
    from apibank.store import accounts

    database = workspace(db)
    account = (accounts.withdraw_link if link_only else accounts.revoke)(database, name, user=acting_user(database))
    said = f"{account.name} has no unused link now." if link_only else f"{account.name}'s access is revoked."
    _report(_described(account), said, as_json)


@users.command()
def allow(
    domain: DomainArgument,
    role: Annotated[Literal["viewer", "annotator"], typer.Option(help="The role that they start in.")] = "viewer",
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let in everyone with an address at a domain. Your identity provider has to have verified the address."""
    from apibank.store.identity_provider import allow_domain
    from apibank.store.people import Role

    database = workspace(db)
    domain = allow_domain(database, domain, Role(role), user=acting_user(database))
    _report({"domain": domain, "role": role}, f"Anyone at {domain} may sign in as {Role(role).one}.", as_json)


@users.command()
def disallow(domain: DomainArgument, db: DbOption = None, as_json: JsonOption = False) -> None:
    """Let nobody new in from a domain."""
    from apibank.store.identity_provider import disallow_domain

    database = workspace(db)
    domain = disallow_domain(database, domain, user=acting_user(database))
    _report({"domain": domain, "role": None}, f"Nobody new gets in from {domain}. Its accounts stay.", as_json)


def _described(account: "Account") -> dict[str, Any]:
    return asdict(account) | {"state": account.state}


def _expiry(account: "Account") -> str:
    return in_utc(account.link_expires_at) if account.link_expires_at else ""


def _report(value: dict[str, Any], said: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(said)
