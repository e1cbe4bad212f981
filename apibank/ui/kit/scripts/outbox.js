// What the person has done and typed, until the server has it. surface.py joins these scripts into one module.
//
// Streamlit merges reruns, so an event stays in the outbox, and is sent with every later one, until the server
// has acknowledged it. Typed text, and a deck's saves, stay in sessionStorage until then too.

const [TYPED, SAVES] = ["apibank-typed", "apibank-saves"];
const SEND_TYPING_AFTER_MS = 250;
const RESEND_AFTER_MS = 3000;

// One for all the surfaces of a tab, so that their events keep their order.
const link = {
  client: String(Math.random()).slice(2),
  sequence: 0,
  attempt: 0,
  outbox: [],
  typed: JSON.parse(sessionStorage.getItem(TYPED) ?? "{}"), // scope -> field -> {value, before, held, sentIn, spent}
  parked: JSON.parse(sessionStorage.getItem(SAVES) ?? "[]"), // Saves whose deck, or whose person, is not here.
};

const typedHere = () => (link.typed[link.scope] ??= {});
const unsent = () => Object.entries(typedHere()).filter(([, entry]) => !entry.sentIn && !entry.held);
const unsaved = () => link.outbox.filter((event) => event.receipt);
const isBusy = () => link.outbox.length > 0 || unsent().length > 0;
const app = document.querySelector("[data-testid=stApp]");
const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

function remember() {
  // What went with an action, such as a decision's note, must not come back after a reload.
  sessionStorage.setItem(TYPED, JSON.stringify(link.typed, (_, entry) => (entry?.spent === true ? undefined : entry)));
  sessionStorage.setItem(SAVES, JSON.stringify([...link.parked, ...unsaved()]));
  for (const surface of all(".gd-surface")) surface.classList.toggle("gd-saving", isBusy());
  showUnsaved();
}

function transmit(patience = RESEND_AFTER_MS) {
  clearTimeout(link.resend);
  if (!link.outbox.length || !document.querySelector(".gd-surface") || !isConnected()) return;
  link.post("inbox", { client: link.client, events: [...link.outbox], attempt: ++link.attempt, holds: heldScreens() });
  // Ever more patiently, since sending again interrupts a server that is merely slow.
  link.resend = setTimeout(() => transmit(patience * 2), patience);
}

function enqueue(event) {
  link.outbox.push({ ...event, desk: link.desk, sequence: ++link.sequence });
}

// With `saves`, the event gets a receipt, by which the server does it once however often it is sent.
function send(action = "", args = [], { saves, ...more } = {}) {
  clearTimeout(link.pause);
  link.pause = null;
  const pending = unsent();
  if (!action && !pending.length) return;
  const of = (part) => Object.fromEntries(pending.map(([name, entry]) => [name, entry[part]]));
  const isSave = saves || pending.some(([, entry]) => entry.before !== undefined);
  const receipt = isSave ? `${link.client} ${link.sequence + 1}` : undefined;
  enqueue({ scope: link.scope, action, args, fields: of("value"), before: of("before"), receipt, ...seen(), ...more });
  for (const [, entry] of pending) entry.sentIn = link.sequence;
  if (action) for (const entry of Object.values(typedHere())) entry.spent = !entry.held;
  remember();
  // Streamlit draws as it sends, which must not hold up the next screen.
  if (more.to) requestAnimationFrame(() => setTimeout(transmit));
  else transmit();
}

function type(field, value = valueOf(field)) {
  setValue(field, value);
  const last = typedHere()[field.name];
  const before = last ? (last.sentIn ? last.value : last.before) : field.dataset.value;
  typedHere()[field.name] = { value, held: "held" in field.dataset, before: "saves" in field.dataset ? before : undefined };
  remember();
  // While the server has yet to answer, `acknowledge` sends it: people's typing must not swamp a busy server.
  if (!link.outbox.length) sendTypingSoon();
}

function sendTypingSoon() {
  if (unsent().length) link.pause ??= setTimeout(() => send(), SEND_TYPING_AFTER_MS);
}

function giveBack({ scope, taken }) {
  const typed = (link.typed[scope] ??= {});
  typed[taken.name] = { value: [taken.value, typed[taken.name]?.value].filter(Boolean).join("\n") };
}

function acknowledge(data) {
  const done = data.acknowledged[link.client] ?? 0;
  const isNewDesk = link.desk !== data.desk;
  // A new desk, as after a restart, never answers what was sent to the old one.
  const closed = link.outbox.filter((event) => event.sequence <= done || isNewDesk);
  link.outbox = link.outbox.filter((event) => !closed.includes(event));
  for (const event of closed) {
    const typed = link.typed[event.scope] ?? {};
    const arrived = event.sequence <= done;
    const isDone = arrived && !data.refused.includes(event.sequence);
    for (const [name, entry] of Object.entries(typed)) {
      if (entry.held ? isDone && event.form?.[name] === entry.value : arrived && entry.sentIn === event.sequence) delete typed[name];
    }
    if (event.taken && !isDone) giveBack(event);
    if (event.receipt && !arrived) link.parked.push(event);
  }
  Object.assign(link, { desk: data.desk, unsaved: data.unsaved });
  if (!isNewDesk) return;
  for (const typed of Object.values(link.typed)) for (const entry of Object.values(typed)) delete entry.sentIn;
  // A deck's name holds its person's, so nobody's saves are made as someone else.
  const ours = link.parked.filter((event) => event.deck === data.deck?.name);
  link.parked = link.parked.filter((event) => !ours.includes(event));
  ours.forEach(enqueue);
  setTimeout(transmit);
}

function enter(scope) {
  // The next dialogue is read from its start.
  if (link.scope !== scope) requestAnimationFrame(() => document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0));
  if (link.scope !== scope && !Object.keys(typedHere()).length) delete link.typed[link.scope];
  link.scope = scope;
  sendTypingSoon();
  remember();
}

new MutationObserver(() => {
  showUnsaved();
  // A server that has restarted ignores a fragment until the whole page has run, which this makes Streamlit ask for.
  if (isConnected() && isDeckShown()) window.dispatchEvent(new PopStateEvent("popstate"));
  transmit();
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

window.addEventListener("beforeunload", (event) => {
  const isAtRisk = link.unsaved || link.outbox.some((each) => (each.deck ? each.receipt : each.action));
  if (isAtRisk && document.querySelector(".gd-surface")) event.preventDefault();
});
