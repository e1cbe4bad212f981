"""Accounts and tokens of the everyday toolkit."""

from string import ascii_lowercase, digits
from typing import Annotated, Literal

from apibank.env.apis.toolkits import SuccessStatus, everyday, found
from apibank.env.declaring import returns
from apibank.env.environment import ApiError, Fault
from apibank.env.kinds import Email, Kind, Password, Text, Token
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

_RESET_CODE = 970420
"""The code that every reset mails, as in the paper's benchmark."""

Username = Annotated[Text, "The account's username."]
NewPassword = Annotated[Password, "The password to use from now on."]
TokenReply = Annotated[dict[str, str], returns(token="The token that other APIs ask for.")]


class Account(Row, table="accounts"):
    username: str
    password: str
    token: str
    email: str


class PasswordReset(Row, table="password_resets"):
    username: str
    code: int


def signed_in(box: Sandbox, token: str) -> Account:
    account = box[Account].first(lambda account: account.token == token)
    return found(account, "No account has this token. Get one with GetUserToken.")


def _account(box: Sandbox, username: str) -> Account:
    return found(box[Account].first(lambda each: each.username == username), f"No account is named {username}.")


@everyday.query
def get_user_token(box: Sandbox, username: Username, password: Annotated[Password, "Its password."]) -> TokenReply:
    """Sign a user in with their username and password, and get their token."""
    account = _account(box, username)
    if account.password != password:
        raise ApiError(f"That is not the password of {username}.")
    return {"token": account.token}


@everyday.query
def check_token(box: Sandbox, token: Token) -> Annotated[dict[str, str], returns(username="Whose token it is.")]:
    """Check that a token is valid, and find out whose it is."""
    return {"username": signed_in(box, token).username}


@everyday.api
def register_user(
    box: Sandbox,
    username: Username,
    password: Annotated[Password, "The password that the user chose."],
    email: Annotated[Email, "The user's email address."],
) -> TokenReply:
    """Create a new user account with a username, a password and an email address."""
    accounts = box[Account]
    if accounts.first(lambda account: account.username == username):
        raise ApiError(f"The username {username} is taken.")
    token = box.new_id(18, taken={account.token for account in accounts}, alphabet=ascii_lowercase + digits)
    accounts.add(Account(username=username, password=password, token=token, email=email))
    return {"token": token}


@everyday.api
def delete_account(box: Sandbox, token: Token) -> SuccessStatus:
    """Delete the signed-in user's account for good."""
    box[Account].remove(signed_in(box, token))
    return {"status": "success"}


@everyday.api
def modify_password(
    box: Sandbox, token: Token, old_password: Annotated[Password, "The current password."], new_password: NewPassword
) -> SuccessStatus:
    """Change the signed-in user's password, given the current one."""
    account = signed_in(box, token)
    if account.password != old_password:
        raise ApiError("The old password is wrong.")
    box[Account].update(account, password=new_password)
    return {"status": "success"}


@everyday.api
def forgot_password(
    box: Sandbox,
    status: Annotated[
        Literal["Forgot Password", "Verification Code"], "The step: first 'Forgot Password', then 'Verification Code'."
    ],
    username: Annotated[Text | None, "First step: the account's username."] = None,
    email: Annotated[Email | None, "First step: the account's email address."] = None,
    verification_code: Annotated[int | None, Kind(role="id"), "Second step: the code from the first."] = None,
    new_password: Annotated[Password | None, "Second step: the password to use from now on."] = None,
) -> Annotated[int | str, returns(status="The verification code in the first step, 'success' in the second.")]:
    """Reset a forgotten password in two calls: get a verification code, then use it to set a new password."""
    if status == "Forgot Password":
        if username is None or email is None:
            raise ApiError("The first step needs username and email.", Fault.MISSING_ARGUMENT)
        return _start_reset(box, _account(box, username), email)
    if verification_code is None or new_password is None:
        raise ApiError("The second step needs verification_code and new_password.", Fault.MISSING_ARGUMENT)
    reset = found(next(iter(box[PasswordReset]), None), "Get a code first, with status='Forgot Password'.")
    if verification_code != reset.code or username not in (None, reset.username):
        raise ApiError("The verification code is wrong.")
    box[Account].update(_account(box, reset.username), password=new_password)
    box[PasswordReset].remove(reset)
    return "success"


def _start_reset(box: Sandbox, account: Account, email: str) -> int:
    if account.email.lower() != email:
        raise ApiError(f"That is not the email address of {account.username}.")
    for earlier in box[PasswordReset]:  # The second step names no user, so only one reset can be open.
        box[PasswordReset].remove(earlier)
    box[PasswordReset].add(PasswordReset(username=account.username, code=_RESET_CODE))
    return _RESET_CODE
