// Small things that every part of the page uses: elements, requests and messages.

export const $ = (id) => document.getElementById(id);

export function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

/** A remark that stays until the next click, move or game. `action` is a button's [label, handler]. */
export function showRemark(text, action) {
  $("remark-text").textContent = text ?? "";
  Object.assign($("remark-action"), { hidden: !action, textContent: action?.[0] ?? "", onclick: action?.[1] });
  $("remark").hidden = !text;
}

/** Resolves to the answer, or to null once it has told the player what went wrong, or `signal` has aborted it. */
export async function request(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(`api/${path}`, { ...(body && { ...post, body: JSON.stringify(body) }), signal });
  } catch {
    return signal?.aborted ? null : lostReply(path);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && !answer) return lostReply(path);
  showProblem(response.ok ? "" : (answer?.detail ?? `The server failed (${response.status}).`));
  return response.ok ? answer : null;
}

/** The server may have acted all the same, so whoever shows a game must ask for it again. */
function lostReply(path) {
  showProblem("The server has stopped, or cannot be reached. Start it again with “mineenv play”: this page's address holds your game.");
  document.dispatchEvent(new CustomEvent("lostreply", { detail: path }));
  return null;
}

export function fillSelect(select, values, label = (value) => value) {
  const chosen = select.value;
  select.replaceChildren(...values.map((value) => new Option(label(value), value)));
  if (values.includes(chosen)) select.value = chosen;
}

export function showAnswer(answer) {
  $("answer-title").textContent = answer?.title ? `${answer.title}.` : "";
  // Every second part is a cell's name, such as (9, 11), which must not break across lines.
  const parts = (answer?.text ?? "").split(/(\(\d+, \d+\))/);
  const whole = (textContent) => Object.assign(document.createElement("span"), { className: "place", textContent });
  $("answer-text").replaceChildren(...parts.map((part, index) => (index % 2 ? whole(part) : part)).filter(Boolean));
}

export function showRules(facts) {
  $("mechanic-name").textContent = facts.introduction?.title ?? facts.mechanic;
  $("mechanic-name").title = facts.mechanic;
  $("introduction").hidden = !facts.introduction;
  const { different = "", use = "" } = facts.introduction ?? {};
  // A file's description may be a whole rule of the list below.
  $("different").textContent = facts.description.includes(different) ? different.split(/(?<=\.) /)[0] : different;
  $("use").textContent = use;
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  $("description").replaceChildren(...facts.description.map(item));
}

export async function downloadPosition({ cols, mine_total, saved_as }, cells) {
  const file = await request("position", { cells, cols, mine_total, mechanic: saved_as });
  if (!file) return;
  const href = URL.createObjectURL(new Blob([file.text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: "position.mine" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
