"""APIs: search them, read one, try it, and see the tables."""

import streamlit as st

from apibank.store.worlds import load_world, world_names
from apibank.ui import playground
from apibank.ui.kit import frame
from apibank.ui.kit.address import Address
from apibank.ui.kit.text import table_browser

frame.page("APIs", "Find an API and try it. Your calls change only your own copy of the tables.")
db, address = frame.database(), Address("apis")

choosing, trying = st.columns([1, 2.4], gap="medium")
with choosing:
    with st.container(horizontal=True, wrap=False):
        name = address.pick("World", "world", world_names(db), resets=["toolkit", "api"], label_visibility="visible")
        world = load_world(db, name)
        toolkits, first = list(world.toolkits), next(iter(world.toolkits), None)
        toolkit = address.select("Toolkit", "toolkit", toolkits, default=first, label_visibility="visible")
    if (linked := address.get("toolkit")) and linked != toolkit:
        raise address.dead("toolkit", linked, f" in the world {name}")
    address.publish()
    api = playground.choose_api(world.toolkit(toolkit))

with trying:
    session = playground.session(db, world, toolkit)
    playground.describe(api)
    try_it, reference, tables = st.tabs(["Try it", "Parameters", "Tables"], key="view", on_change="rerun")
    with try_it:
        form, results = st.columns([1, 1.2], gap="medium")
        with form:
            playground.call_form(session, api)
        with results:
            playground.history(session)
    with reference:
        playground.reference(api)
    if tables.open:
        with tables:
            table_browser(session.box, "apis", height=480)
