// Shows HTML that the server made, and reports what the person does with it. See surface.py for the markup.
//
// Streamlit merges reruns, so an event stays in the outbox, and is sent with every later one, until the server
// has acknowledged it. Typed text stays in `typed`, and in sessionStorage, until then too.

const STORE = "apibank-typed";
const SEND_TYPING_AFTER_MS = 250;
const RESEND_AFTER_MS = 3000;
const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 8;

// One for all the surfaces of a tab, so that their events keep their order.
const link = (window.apibankLink ??= {
  client: String(Math.random()).slice(2),
  sequence: 0,
  attempt: 0,
  outbox: [],
  typed: JSON.parse(sessionStorage.getItem(STORE) ?? "{}"), // scope -> field -> {value, sentIn}
});

const typedHere = () => (link.typed[link.scope] ??= {});
const unsent = () => Object.entries(typedHere()).filter(([, entry]) => !entry.sentIn);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const fieldNamed = (name) => all(".gd-surface [name]").find((field) => field.name === name);
const isField = (element) => element.matches?.("input, textarea, select");
const isBusy = () => link.outbox.length > 0 || unsent().length > 0;

function remember() {
  // What went with an action, such as a decision's note, must not come back after a reload.
  sessionStorage.setItem(STORE, JSON.stringify(link.typed, (_, entry) => (entry?.spent === true ? undefined : entry)));
  document.body.classList.toggle("gd-saving", isBusy());
}

function transmit(patience = RESEND_AFTER_MS) {
  clearTimeout(link.resend);
  if (!link.outbox.length || !document.querySelector(".gd-surface")) return;
  link.post("inbox", { client: link.client, events: [...link.outbox], attempt: ++link.attempt });
  // Ever more patiently, since sending again interrupts a server that is merely slow.
  link.resend = setTimeout(() => transmit(patience * 2), patience);
}

function send(action = "", args = [], taken = undefined) {
  clearTimeout(link.pause);
  link.pause = null;
  const pending = unsent();
  if (!action && !pending.length) return;
  const sequence = ++link.sequence;
  const fields = Object.fromEntries(pending.map(([name, entry]) => [name, entry.value]));
  for (const [, entry] of pending) entry.sentIn = sequence;
  if (action) for (const entry of Object.values(typedHere())) entry.spent = true;
  link.outbox.push({ desk: link.desk, scope: link.scope, sequence, action, args, fields, taken });
  remember();
  transmit();
}

function type(field, value = field.value) {
  if (field.value !== value) field.value = value;
  typedHere()[field.name] = { value };
  remember();
  // While the server has yet to answer, `acknowledge` sends it: people's typing must not swamp a busy server.
  if (!link.outbox.length) link.pause ??= setTimeout(() => send(), SEND_TYPING_AFTER_MS);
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
    for (const name of Object.keys(typed)) if (arrived && typed[name].sentIn === event.sequence) delete typed[name];
    if (event.taken && (!arrived || data.refused.includes(event.sequence))) giveBack(event);
  }
  // The next dialogue is read from its start.
  if (link.scope !== data.scope) document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
  Object.assign(link, { desk: data.desk, scope: data.scope, unsaved: data.unsaved });
  if (isNewDesk) for (const entry of Object.values(typedHere())) delete entry.sentIn;
  if (unsent().length) link.pause ??= setTimeout(() => send(), SEND_TYPING_AFTER_MS);
  remember();
}

// Changes only what differs, so that focus, the caret, scrolling and open details stay as they are.
function morph(parent, model) {
  const wanted = [...model.childNodes];
  const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? node.name ?? ""}`;
  const needed = new Set(wanted.map(identity));
  for (const node of [...parent.childNodes]) if (!needed.has(identity(node))) node.remove();
  wanted.forEach((next, at) => {
    const node = [...parent.childNodes].slice(at).find((each) => identity(each) === identity(next)) ?? next;
    if (node !== parent.childNodes[at]) parent.insertBefore(node, parent.childNodes[at] ?? null);
    if (node.isEqualNode(next)) return;
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.data !== next.data) node.data = next.data;
      return;
    }
    for (const name of node.getAttributeNames()) if (name !== "open" && !next.hasAttribute(name)) node.removeAttribute(name);
    for (const { name, value } of next.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    morph(node, next);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function paint(root, data) {
  const model = document.createElement("template");
  model.innerHTML = data.html;
  const lists = all("[data-follow]", root).map((list) => [list, list.dataset.follow]);
  morph(root, model.content);
  for (const field of all("[name]", root)) {
    const value = typedHere()[field.name]?.value ?? field.dataset.value;
    if (field.value !== value) field.value = value;
  }
  for (const list of all("[data-follow]", root)) {
    const isSame = lists.some(([old, mark]) => old === list && mark === list.dataset.follow);
    if (!isSame) list.scrollTop = list.scrollHeight;
  }
  const target = all("[data-focus]", root).find((each) => each.dataset.focus === data.focus.target);
  if (target && link.focused !== data.focus.request) {
    link.focused = data.focus.request;
    // Someone who has typed on meanwhile keeps their place.
    if (!(isBusy() && isField(document.activeElement))) focus(target);
  }
}

function focus(element) {
  element.focus();
  if (element.matches("textarea, input[type=text]")) element.setSelectionRange(element.value.length, element.value.length);
}

// On a slow link, people press again when nothing seems to happen.
function isOnItsWay({ dataset }) {
  const last = link.outbox.at(-1);
  const isSame = last?.action === dataset.action && JSON.stringify(last.args) === JSON.stringify(JSON.parse(dataset.args));
  return isSame && last.scope === link.scope && !unsent().length && !("repeats" in dataset);
}

function act(control) {
  const { action, args, takes } = control.dataset;
  const field = takes && fieldNamed(takes);
  if (!field) return isOnItsWay(control) || send(action, JSON.parse(args));
  // The field empties at once, ready for the next turn. If the server refuses the text, it comes back.
  const taken = { name: takes, value: field.value };
  field.focus();
  if (!taken.value.trim()) return;
  type(field, "");
  send(action, [taken.value, ...JSON.parse(args)], taken);
}

function press(control) {
  const { fill, insert, text } = control.dataset;
  const field = fieldNamed(fill ?? insert);
  if (!field) return act(control);
  if (insert) field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  type(field, insert ? field.value : text);
  field.focus();
}

// It would land on whatever took the button's place, which need not be part of a surface.
function isSecondClick(event) {
  const first = link.click;
  if (!first || !event.detail) return false;
  const isNear = Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_CLICK_PIXELS;
  return isNear && (event.detail > 1 || event.timeStamp - first.timeStamp < DOUBLE_CLICK_MS);
}

function onClick(event) {
  if (isSecondClick(event)) {
    event.preventDefault();
    return event.stopImmediatePropagation();
  }
  const control = event.target.closest(".gd-surface button");
  link.click = control?.matches("[data-action]:not([data-repeats])") ? event : null;
  if (control) press(control);
}

function chord(event) {
  // With Alt, a Mac reports another character for a letter's key.
  const key = event.altKey && /^Key/.test(event.code) ? event.code.slice(3) : event.key;
  const held = [(event.ctrlKey || event.metaKey) && "Control", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held, key.length === 1 ? key.toUpperCase() : key].filter(Boolean).join("+");
}

function step(from, by) {
  const stops = all("[data-stop]", from.closest("[data-stops]"));
  return stops[stops.indexOf(from) + by];
}

function onKey(event) {
  const { target } = event;
  if (event.isComposing || !event.key || target.closest?.("[role=dialog]")) return;
  const pressed = chord(event);
  const withKey = (controls, kind) => controls.find((each) => each.getAttribute(kind).split(" ").includes(pressed));
  const group = target.closest?.(".gd-surface [data-group]");
  const isPlainPress = target.matches?.("button, summary") && pressed === "Enter";
  if (isPlainPress && event.repeat && target.matches(".gd-surface :not([data-repeats])")) return event.preventDefault();
  const nearby = group && !isPlainPress ? all("[data-keys]", group).filter((each) => each.closest("[data-group]") === group) : [];
  const arrow = { ArrowUp: -1, ArrowDown: 1 }[pressed];
  const control = withKey(nearby, "data-keys") ?? withKey(all(".gd-surface [aria-keyshortcuts]"), "aria-keyshortcuts");
  const stop = arrow && target.matches?.("[data-stop]") && !(target.matches("textarea") && target.value) && step(target, arrow);
  if (!control && !stop) return;
  event.preventDefault();
  if (stop || isField(control)) focus(stop || control);
  else if (!event.repeat && !control.disabled) press(control);
}

function onInput({ target }) {
  if (!target.matches?.(".gd-surface [name]")) return;
  type(target);
  if (target.matches("select")) send();
}

if (!link.listening) {
  link.listening = true;
  document.addEventListener("click", onClick, true);
  document.addEventListener("keydown", onKey);
  document.addEventListener("input", onInput);
  document.addEventListener("focusout", ({ target }) => target.matches?.(".gd-surface [name]") && send());
  window.addEventListener("beforeunload", (event) => {
    const isAtRisk = link.unsaved || link.outbox.some((each) => each.action);
    if (isAtRisk && document.querySelector(".gd-surface")) event.preventDefault();
  });
}

export default function ({ data, parentElement, setStateValue }) {
  // Always through the first surface of a page, which is the one that the server reads.
  if (data.carries) link.post = setStateValue;
  acknowledge(data);
  paint(parentElement.querySelector(".gd-surface"), data);
}
