// Runs before the app in every page, and knows whether anything that the person did is still under way.
(() => {
  // Field numbers in Streamlit's BackMsg, ClientState and ForwardMsg, and a value of ScriptFinishedStatus.
  const [RERUN_SCRIPT, IS_AUTO_RERUN, NEW_SESSION, SCRIPT_FINISHED, EARLY_FOR_RERUN] = [11, 6, 4, 6, 2];
  // Streamlit and our scripts put off what a click or a key causes, a live input the longest.
  const LONGEST_DEBOUNCE_MS = 250;

  // The fields of a protobuf message that has only numbers and nested bytes.
  function fields(bytes) {
    const found = {};
    let at = 0;
    const varint = () => (bytes[at] < 128 ? bytes[at++] : (bytes[at++] & 127) + 128 * varint());
    while (at < bytes.length) {
      const [key, value] = [varint(), varint()];
      found[key >> 3] = (key & 7) === 2 ? bytes.subarray(at, (at += value)) : value;
    }
    return found;
  }

  // The server merges reruns, so they cannot be counted: the last request is met by a run that starts after it.
  let run = "asked";
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener("close", () => (run = "finished"));
      this.addEventListener("message", ({ data }) => {
        const message = fields(new Uint8Array(data));
        if (NEW_SESSION in message && run === "asked") run = "started";
        if (SCRIPT_FINISHED in message && message[SCRIPT_FINISHED] !== EARLY_FOR_RERUN && run === "started") run = "finished";
      });
    }

    send(data) {
      const request = fields(data)[RERUN_SCRIPT];
      // Nobody waits for a timer's rerun, and the server drops it if its fragment has gone.
      if (request && !fields(request)[IS_AUTO_RERUN]) run = "asked";
      super.send(data);
    }
  };

  const timers = new Set();
  const { setTimeout, clearTimeout } = window;
  window.setTimeout = (callback, delay, ...args) => {
    const id = setTimeout(() => (timers.delete(id), callback(...args)), delay);
    if (!(delay > LONGEST_DEBOUNCE_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => (timers.delete(id), clearTimeout(id));

  const isQuiet = () =>
    run === "finished" &&
    !timers.size &&
    document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]') &&
    !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], .gd-saving');

  // Three frames in a row, since React draws a message, and runs the effects of that, in the frames after it.
  window.settled = async () => {
    for (let frames = 0; frames < 3; frames = isQuiet() ? frames + 1 : 0) await new Promise(requestAnimationFrame);
    return true;
  };
})();
