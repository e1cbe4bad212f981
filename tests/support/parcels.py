"""A team's own tools, with the names and the nested arguments that such tools have, and a dataset on them."""

from apibank.core.briefing import Briefing
from apibank.store.datasets import create_dataset
from apibank.store.people import WORKBENCH
from apibank.store.worlds import register_world

PROMPT = "You work for a parcel service. Never promise a refund."

_CODE = '''
from typing import Literal

from pydantic import BaseModel

from apibank import Sandbox, Toolkit

parcels = Toolkit("parcels")


class Item(BaseModel):
    sku: str
    size: Literal["small", "large"]


@parcels.query(name="track-parcel")
def track(box: Sandbox, parcel_id: str) -> str:
    """Says where a parcel is."""
    return "In transit"


@parcels.api(name="parcels.send_items")
def send(box: Sandbox, items: list[Item], extras: list[Literal["insured", "signed"]] | None = None) -> str:
    """Sends items."""
    return "Sent"
'''


def parcel_dataset(db):
    code = db.path.with_name("parcel_tools.py")
    code.write_text(_CODE)
    register_world(db, "parcels", code=code, tables=None, now=None, searcher=None, user=WORKBENCH)
    briefing = Briefing(system_prompt=PROMPT, offers_all_tools=True)
    return create_dataset(db, "support", world="parcels", briefing=briefing, user=WORKBENCH).name
