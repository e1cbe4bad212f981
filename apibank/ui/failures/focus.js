// A select box or a tab keeps the focus after a click, and with it the arrow keys, which are meant to step.
if (!window.apibankReleasesFocus) {
  window.apibankReleasesFocus = true;
  const release = () => document.querySelector(".st-key-failure_filters") && document.activeElement?.blur();
  document.addEventListener("pointerup", (event) => {
    const picked = event.target.closest?.('[role="option"], .st-key-failures_view button');
    if (picked && !document.activeElement?.closest('[data-testid="stMultiSelect"]')) setTimeout(release, 50);
  }, true);
  document.addEventListener("keydown", (event) => {
    // Stepping would close a dialog or a confirmation under the person's hands.
    const behind = document.querySelector('[role="dialog"]') && document.querySelector(".st-key-failure_filters");
    if (behind && ["ArrowLeft", "ArrowRight"].includes(event.key)) event.stopPropagation();
    const done = event.key === "Enter" && !event.isComposing && event.target.closest?.('.st-key-failure_filters, [name^="comment "]');
    if (done) setTimeout(release, 50);
  }, true);
  document.addEventListener("change", ({ target }) => target.matches?.(".ab-actions select") && target.blur());
}
