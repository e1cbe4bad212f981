const said = document.getElementById("said");
const button = document.querySelector("button");
const link = document.querySelector("a");

async function ask(accept) {
  // The secret leaves the address bar at once. The history entry's state keeps it through a reload.
  const secret = location.hash.slice(1) || history.state || "";
  history.replaceState(secret, "", location.pathname);
  const body = JSON.stringify({ secret, accept });
  const response = await fetch(location.pathname, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  return { ok: response.ok, ...(await response.json()) };
}

// `stay` and `go` come only when the link would sign somebody else out of this browser.
function show({ ok, said: words, stay, go }) {
  said.textContent = words;
  Object.assign(button, { hidden: !ok, disabled: false, textContent: go ?? "Sign in", className: go ? "risky" : "" });
  Object.assign(link, { hidden: ok && !stay, textContent: stay ?? "Open the workbench" });
  (link.hidden ? button : link).focus();
}

async function check(thenAccept) {
  button.disabled = true;
  try {
    const answer = await ask(false);
    // Somebody may have signed in, in another tab, since this was read.
    if (!(thenAccept && answer.ok && answer.said === said.textContent)) return show(answer);
    const outcome = await ask(true);
    outcome.ok ? location.replace("./") : show(outcome);
  } catch {
    said.textContent = "The server did not answer. Reload this page to try again.";
  }
}

said.textContent = "Checking your link…";
button.addEventListener("click", () => check(true));
addEventListener("hashchange", () => check(false));
check(false);
