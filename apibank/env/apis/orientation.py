"""How a model finds its bearings: which APIs there are, and what day it is."""

from typing import Annotated, Any

from apibank.env.api_cards import card_of
from apibank.env.apis.toolkits import SIGN_IN, everyday, found, planning
from apibank.env.declaring import returns
from apibank.env.kinds import FreeText
from apibank.env.sandbox import Sandbox


@everyday.query
@planning.query
def tool_searcher(
    box: Sandbox, keywords: Annotated[FreeText, "A few words on what the API should do, or its name."]
) -> Annotated[
    dict[str, Any] | list[dict[str, Any]],
    returns(best_matchs="The best match. If it takes a token, a list of GetUserToken and the match."),
]:
    """Find the API that best fits some keywords, and get its description and parameters."""
    match = found(box.world.searcher.best(box.toolkit, keywords), f"No API fits {keywords[:80]!r}.")
    sign_in = box.tools.get(SIGN_IN)
    return [card_of(sign_in), card_of(match)] if sign_in and match.needs_token else card_of(match)


@everyday.query
def get_today(box: Sandbox) -> Annotated[str, returns(date="Today, as YYYY-MM-DD.")]:
    """Get the current date."""
    return box.now.date().isoformat()
