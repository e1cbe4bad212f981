"""The built-in toolkits, and what their APIs have in common."""

from typing import Annotated, Literal, TypeVar

from apibank.env.declaring import Toolkit, returns
from apibank.env.environment import ApiError

everyday = Toolkit("everyday")
planning = Toolkit("planning")
shop = Toolkit("shop")

SIGN_IN = "GetUserToken"

T = TypeVar("T")

_STATUS = returns(status="'success' when it is done.")
Success = Annotated[Literal["success"], _STATUS]
SuccessStatus = Annotated[dict[str, Literal["success"]], _STATUS]


def found(record: T | None, otherwise: str) -> T:
    """The record, or an error result if there is none or the list is empty."""
    if record is None or record == []:
        raise ApiError(otherwise)
    return record
