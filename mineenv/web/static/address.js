// The address, which holds the live game: its settings, its seed or layout, and its moves.

const OF_A_GAME = ["layout", "position", "moves"]; // beside the settings

/** Without those that are empty. */
export const given = (parameters) => Object.fromEntries(Object.entries(parameters).filter(([, value]) => value));

export const linkTo = (parameters) => `?${new URLSearchParams(given(parameters))}`.replaceAll("%2F", "/");

/** A game's parameters as written, for the server to judge, and the names of any others. */
export function readAddress(options) {
  const all = [...new URLSearchParams(location.search)];
  const isKnown = ([name]) => Object.hasOwn(options.defaults, name) || OF_A_GAME.includes(name);
  return { parameters: Object.fromEntries(all.filter(isKnown)), others: all.filter((each) => !isKnown(each)).map(([name]) => name) };
}

/** The bytes of base64url text, or null. */
export function bytesOf(text) {
  try {
    return [...atob(text.replaceAll("-", "+").replaceAll("_", "/"))].map((each) => each.charCodeAt(0));
  } catch {
    return null;
  }
}

// Browsers refuse a page that rewrites its address too often; Safari allows 100 times in 30 s.
const BURST = 20, PAUSE = 400; // writes, and milliseconds to earn another
let allowance = BURST, waiting = null;

setInterval(() => {
  allowance = Math.min(allowance + 1, BURST);
  flush();
}, PAUSE);
addEventListener("pagehide", flush);
addEventListener("popstate", () => (waiting = null));

/** Rewrites this entry of the history: at once, or soon if moves are coming fast. */
export function rewrite(state, link) {
  waiting = [state, "", link];
  if (allowance > 0) flush();
}

/** Starts an entry of the history, so that Back returns to this one. */
export function push(state, link) {
  flush();
  history.pushState(state, "", link);
}

function flush() {
  if (!waiting) return;
  allowance--;
  history.replaceState(...waiting);
  waiting = null;
}
