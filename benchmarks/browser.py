"""Chromium, with browser.js in every page."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

BARE_TEXT = '[data-testid="stText"]'
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Not Playwright's routes, which turn off the browser's cache and so slow down every page load.
_LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Chromium draws its own toolbar as web pages, which costs each new context more than two seconds of processor time.
_OWN_PAGES = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton"
)
# The option replaces Playwright's, so what matters of that is given again.
_AS_PLAYWRIGHT = (
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,"
    "HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "PreconnectToSearch,TcpPortRandomizationWin,ThirdPartyStoragePartitioning"
)
OPTIONS = [*_QUIET, _LOOPBACK_ONLY, f"--disable-features={_OWN_PAGES},{_AS_PLAYWRIGHT}"]
"""The tests start Chromium with these too."""


@contextmanager
def chromium() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        sys.exit("The benchmark needs chromium on the PATH.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=OPTIONS) as browser:
        yield browser


def new_page(browser: Browser, cookies: dict[str, str]) -> Page:
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    context.add_cookies([{"name": name, "value": value, "url": "http://127.0.0.1"} for name, value in cookies.items()])
    context.add_init_script(path=Path(__file__).with_name("browser.js"))
    context.set_default_timeout(120_000)
    return context.new_page()


def settle(page: Page, showing: str = "h1") -> float:
    """Waits until the page is drawn, and returns the seconds since its address was entered."""
    milliseconds: float = page.evaluate("selector => benchmark.settled(selector)", showing)
    return milliseconds / 1000


def shown(page: Page, showing: str) -> float:
    """As `settle`, but only until this is painted, whatever else still loads."""
    milliseconds: float = page.evaluate("selector => benchmark.shown(selector)", showing)
    return milliseconds / 1000
