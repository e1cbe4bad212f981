"""Data: create, browse, search, check, compare, import, export and archive datasets."""

from apibank.ui.data import browser, catalogue, overlap, place
from apibank.ui.data.exporting import export_form
from apibank.ui.data.importing import import_form
from apibank.ui.kit import frame

user = frame.page("Data", "Datasets and their dialogues, in and out.")
db = frame.database()

views = (catalogue.catalogue, browser.browser, overlap.overlap, import_form, export_form)
for tab, view in zip(place.views(db), views, strict=False):
    if tab.open:
        with tab:
            view(db, user)
