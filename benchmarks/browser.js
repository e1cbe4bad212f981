// Times are taken inside the page, in the same way for the app and for the bare page.

const text = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent).join("\n");

const isSettled = () =>
  document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]') &&
  !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"], .gd-saving');

// The moment after the first frame in which the script has ended, nothing is stale or loading, and `isShown` holds.
const painted = (isShown) =>
  new Promise((resolve, reject) => {
    const deadline = performance.now() + 120_000;
    const look = () => {
      const error = text('[data-testid="stAlertContentError"]');
      if (error) reject(new Error(`${location}: ${error}`));
      else if (isSettled() && isShown()) setTimeout(() => resolve(performance.now()));
      else if (performance.now() > deadline) reject(new Error(`Nothing new showed at ${location}`));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });

window.benchmark = {
  settled: (selector) => painted(() => document.querySelector(selector)),

  async click(button, watched) {
    const before = text(watched);
    const start = performance.now();
    button.click();
    return (await painted(() => ![before, ""].includes(text(watched)))) - start;
  },
};
