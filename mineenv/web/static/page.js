// Small things that every part of the page uses: elements, requests and messages.

export const $ = (id) => document.getElementById(id);

export function showProblem(text) {
  $("problem").textContent = text;
  $("problem").hidden = !text;
}

/** Resolves to the answer, or to null once it has told the player what went wrong. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(`api/${path}`, body && { ...post, body: JSON.stringify(body) });
  } catch {
    showProblem("The server has stopped. Start it again with “mineenv play”, then reload this page.");
    return null;
  }
  const answer = await response.json().catch(() => null);
  showProblem(response.ok ? "" : (answer?.detail ?? `The server failed (${response.status}).`));
  return response.ok ? answer : null;
}

export function fillSelect(select, values, label = (value) => value) {
  const chosen = select.value;
  select.replaceChildren(...values.map((value) => new Option(label(value), value)));
  if (values.includes(chosen)) select.value = chosen;
}

export function showAnswer(answer) {
  $("answer-title").textContent = answer?.title ? `${answer.title}.` : "";
  $("answer-text").textContent = answer?.text ?? "";
}

export function showRules(facts) {
  $("mechanic-name").textContent = facts.mechanic;
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  $("description").replaceChildren(...facts.description.map(item));
}

export async function downloadPosition({ cols, mine_total }, cells) {
  const file = await request("position", { cells, cols, mine_total });
  if (!file) return;
  const href = URL.createObjectURL(new Blob([file.text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: "position.mine" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
