// One act of a person makes at most one step in the history, so that one press of Back undoes it.
// Streamlit makes more: a page writes its first choices into its address, at times while that is still the last page's.
(() => {
  let hasActed = false;
  for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, () => (hasActed = true), true);
  addEventListener("popstate", () => (hasActed = false));

  const push = history.pushState.bind(history);
  history.pushState = (...step) => {
    if (hasActed) push(...step);
    else history.replaceState(...step);
    hasActed = false;
  };
})();
