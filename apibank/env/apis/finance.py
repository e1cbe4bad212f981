"""Bank accounts, share prices, salaries and tax."""

from typing import Annotated

from pydantic import Field

from apibank.core.text.words import same_name
from apibank.env.apis.accounts import signed_in
from apibank.env.apis.toolkits import Success, everyday, found, planning
from apibank.env.declaring import returns
from apibank.env.environment import ApiError
from apibank.env.kinds import Code, Date, Name, Password, Text, Token
from apibank.env.sandbox import Sandbox
from apibank.env.tables import Row

# (from this salary up, the rate on the whole of it), as in the paper's benchmark.
_TAX_BANDS = ((5000, 0.3), (3000, 0.2), (1000, 0.1), (0, 0.0))


class Balance(Row, table="balances"):
    username: str
    balance: float


class OpenedAccount(Row, table="opened_bank_accounts"):
    """Apart from `Balance`, since the official gold opens accounts under names that it already holds."""

    account: str
    password: str
    name: str


class StockPrice(Row, table="stock_prices"):
    code: str
    date: str
    price: float


class Salary(Row, table="salaries"):
    occupation: str
    salary: int | float


@everyday.api
def open_bank_account(
    box: Sandbox,
    account: Annotated[Text, "The name or number that the user chose for the account."],
    password: Annotated[Password, "The password that the user chose."],
    name: Annotated[Name, "The holder's name."],
) -> Success:
    """Open a new bank account for someone."""
    if box[OpenedAccount].first(lambda opened: opened.account == account):
        raise ApiError(f"The bank account {account} already exists.")
    box[OpenedAccount].add(OpenedAccount(account=account, password=password, name=name))
    return "success"


@everyday.query
def query_balance(box: Sandbox, token: Token) -> Annotated[float, returns(balance="The money in the account.")]:
    """Look up the balance of the signed-in user's bank account."""
    username = signed_in(box, token).username
    return found(box[Balance].first(lambda row: row.username == username), f"{username} has no balance.").balance


@everyday.query
def query_stock(
    box: Sandbox, stock_code: Annotated[Code, "The stock's ticker symbol."], date: Annotated[Date, "The trading day."]
) -> Annotated[float, returns(stock_price="The price of one share.")]:
    """Look up the price of a stock on a given day."""
    prices = found(box[StockPrice].where(lambda row: row.code == stock_code), f"No stock has the code {stock_code}.")
    on_day = next((row for row in prices if row.date == date), None)
    return found(on_day, f"There is no price for {stock_code} on {date}.").price


@planning.query
def get_occupation_salary(
    box: Sandbox, occupation: Annotated[Name, "The job's title."]
) -> Annotated[dict[str, float], returns(salary="The yearly salary before tax.")]:
    """Look up the usual salary of an occupation."""
    row = box[Salary].first(lambda row: same_name(row.occupation, occupation))
    return {"salary": found(row, f"No salary is known for {occupation!r}.").salary}


@planning.query
def tax_calculator(
    box: Sandbox, salary: Annotated[float, Field(ge=0, le=1e15), "The salary before tax."]
) -> Annotated[dict[str, float], returns(salary_after_tax="What is left after tax.")]:
    """Work out what is left of a salary after income tax."""
    rate = next(rate for threshold, rate in _TAX_BANDS if salary >= threshold)
    return {"salary_after_tax": round(salary - salary * rate, 2)}
