// Screens that are ready before they are asked for. See deck.py for the markup.
//
// While a move is in the outbox, the screen is the one that it goes to. Otherwise it is the server's.

const SCREENS_KEPT = 60;
// A save that comes this soon after the server has changed the screen was meant for the one before.
const STARTLED_MS = 250;

const htmlByDigest = new Map();
let deck = null; // {root, name, current, screens, notices, focus, shown, isWaiting, pressedAhead, startled, leavingBy}

const isDeckShown = () => Boolean(deck?.root.isConnected);
const heldScreens = () => deck?.screens.map((screen) => screen.digest) ?? [];
const seen = () => (deck?.shown ? { deck: deck.name, screen: deck.shown.name, version: deck.shown.version } : {});

function takeDeck(root, data) {
  const { name, screens } = data.deck;
  for (const screen of screens) {
    screen.html ??= htmlByDigest.get(screen.digest);
    htmlByDigest.delete(screen.digest);
    htmlByDigest.set(screen.digest, screen.html);
  }
  for (const digest of [...htmlByDigest.keys()].slice(0, -SCREENS_KEPT)) htmlByDigest.delete(digest);
  if (deck?.name !== name || deck.root !== root) deck = { root, pressedAhead: [] };
  const { shown, isWaiting } = deck;
  Object.assign(deck, data.deck, { focus: data.focus });
  turn();
  if (shown && !isWaiting && shown.name !== deck.shown.name && !link.outbox.length) startle();
  while (deck.pressedAhead.length && !deck.isWaiting) {
    const label = deck.pressedAhead.shift();
    const control = all("[data-repeats]:enabled", root).find((each) => each.textContent === label);
    if (control) pressInDeck(control);
  }
  if (!unsaved().length) deck.leavingBy?.click();
  if (!unsaved().length) deck.leavingBy = null;
}

function startle() {
  const startled = Object.assign(deck, { startled: true });
  setTimeout(() => (startled.startled = false), STARTLED_MS);
}

function turn() {
  const wanted = link.outbox.findLast((event) => "to" in event)?.to ?? deck.current;
  const named = (name) => [...deck.screens, deck.shown].find((screen) => screen?.name === name);
  deck.isWaiting = !named(wanted);
  deck.shown = named(wanted) ?? named(deck.shown?.name ?? deck.current);
  deck.root.classList.toggle("gd-waiting", deck.isWaiting);
  enter(`${deck.name} ${deck.shown.scope}`.trim());
  paint(deck.root, deck.notices + deck.shown.html, deck.focus);
  showUnsaved();
}

function pressInDeck(control) {
  const { action, args, goes, stays } = control.dataset;
  const [saves, repeats] = ["saves" in control.dataset, "repeats" in control.dataset];
  // Nothing may be done to a screen that has not been seen, but steps add up.
  if (deck.isWaiting) return void (repeats && deck.pressedAhead.push(control.textContent));
  if ((deck.startled && saves) || isOnItsWay(control)) return;
  send(); // What is typed is saved, or refused, by itself.
  const form = saves ? Object.fromEntries(all("[name]", deck.root).map((field) => [field.name, valueOf(field)])) : undefined;
  const move = goes === undefined ? {} : { to: stays && deck.root.querySelector(stays) ? "" : goes };
  send(action, JSON.parse(args), { saves, form, ...move });
  if (goes !== undefined) turn();
}

function showUnsaved() {
  const status = deck?.root.querySelector(".gd-unsaved");
  const count = unsaved().length;
  const changes = count === 1 ? "1 change" : `${count} changes`;
  const online = count ? `Saving ${changes}…` : deck?.isWaiting ? "Loading…" : "";
  const offline = count ? `No connection. ${changes} not saved yet. Keep this tab open.` : "No connection.";
  const words = online && (isConnected() ? online : offline);
  if (status && status.textContent !== words) status.textContent = words;
}

// Another page would not take this one's saves, so leaving for it waits for them.
function holdLeaving(event) {
  const exit = event.target.closest?.('a[href], [data-testid="stSidebarUserContent"] button');
  if (!exit || !isDeckShown() || !unsaved().length || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  deck.leavingBy = exit;
}

// Streamlit's boxes keep the focus after a choice, and with it the keys that are meant for the deck.
function releaseFocus({ type, key, target, isComposing }) {
  const isChoice = type === "pointerup" ? target.closest?.('[role="option"], [role="radio"]') : key === "Enter" && !isComposing && target.matches?.("input");
  const isDone = () => !document.activeElement.closest('[data-testid="stMultiSelect"], [role="dialog"]');
  if (isChoice && isDeckShown() && !target.closest(".gd-surface")) setTimeout(() => isDone() && document.activeElement.blur(), 100);
}

window.addEventListener("click", holdLeaving, true);
for (const type of ["pointerup", "keydown"]) document.addEventListener(type, releaseFocus, true);
