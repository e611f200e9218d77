// The settings form. It shows the game on the board, and turns an edit into another game's parameters.

import { $, fillSelect } from "./page.js";

function addField({ name, label, choices, least, default: fallback }) {
  const holder = document.createElement("label");
  const input = Object.assign(document.createElement(choices ? "select" : "input"), { name });
  if (choices) fillSelect(input, choices);
  if (typeof fallback === "boolean") {
    holder.append(Object.assign(input, { type: "checkbox" }), ` ${label}`);
    return $("switches").append(holder);
  }
  if (name === "clues.of") holder.className = "wide";
  if (least !== undefined) input.inputMode = "numeric";
  holder.append(`${label} `, input);
  $("first-click").before(holder);
}

export class Settings {
  #fields = $("settings").elements;
  #options;
  #onChange;
  #edits = {};

  /** `onChange` is called when there are edits to take. */
  constructor(options, onChange) {
    const fields = this.#fields;
    this.#options = options;
    this.#onChange = onChange;
    options.fields.forEach(addField);
    fillSelect(fields.first_click, options.first_clicks);
    $("settings").addEventListener("input", ({ target }) => this.#note(target));

    // A click elsewhere ends typing before it lands. Dealing at once would rebuild the board under
    // that click, so the click has the first chance to take the edit.
    let isMouseDown = false;
    $("settings").addEventListener("change", ({ target }) => {
      if (target.matches("select, [type=checkbox]")) this.#note(target);
      else if (isMouseDown) return;
      this.#offerEdits();
    });
    $("settings").addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault(); // the form would also press Restart, even after a refused edit
      this.#offerEdits();
    });
    addEventListener("mousedown", () => (isMouseDown = true), true);
    addEventListener("mouseup", () => {
      isMouseDown = false;
      setTimeout(() => document.activeElement.name in this.#edits || this.#offerEdits());
    }, true);
  }

  get hasEdits() { return Object.keys(this.#edits).length > 0; }

  /** These parameters with the edits made, which are then forgotten. */
  take(parameters) {
    const edits = this.#edits, changed = { ...parameters };
    this.#edits = {};
    // An offered mechanic is a whole, so the parts of the last game must not override its own.
    const isWhole = Object.hasOwn(this.#options.offered, edits.mechanic);
    for (const { name, when } of this.#options.fields) if (isWhole || when?.[0] in edits) delete changed[name];
    if ("board" in edits) changed.layout = changed.position = undefined;
    return { ...changed, ...this.#options.offered[edits.mechanic], ...edits };
  }

  /** `shown` has the fields that are not at their default. */
  show({ shown, locked }, { seed, layout, position }) {
    const fields = this.#fields, { boards, defaults } = this.#options, values = { ...defaults, ...shown, seed };
    for (const [name, value] of Object.entries(values)) {
      const field = fields[name], text = String(value ?? "");
      field.querySelector("[data-own]")?.remove();
      if (field.options && ![...field.options].some((option) => option.value === text)) {
        field.appendChild(new Option(text)).dataset.own = ""; // a user's part
      }
      if (field.type === "checkbox") field.checked = text === "true";
      else if (!(name in this.#edits)) field.value = text;
      field.disabled = locked.includes(name);
      field.parentElement.title = field.disabled ? "The mechanic or the loaded file decides this." : "";
    }
    const loaded = layout ? ["loaded layout"] : position ? ["loaded position"] : [];
    fillSelect(fields.preset, [...loaded, ...Object.keys(boards), "custom"]);
    for (const option of fields.preset.options) option.title = boards[option.value] ?? "";
    fields.preset.value = loaded[0] ?? (shown.board in boards ? shown.board : "custom");
    $("custom").hidden = fields.preset.value !== "custom";
    for (const { name, when } of this.#options.fields.filter((field) => field.when)) {
      const fallback = when[1][fields[when[0]].value];
      fields[name].parentElement.hidden = fallback === undefined && !(name in shown);
      fields[name].placeholder = fallback ?? "";
    }
  }

  #note({ name, type, checked, value }) {
    if (name === "preset") this.#edits.board = value === "custom" ? "12x20/40" : value;
    else if (name) this.#edits[name] = type === "checkbox" ? String(checked) : value.trim();
  }

  #offerEdits() {
    if (this.hasEdits) this.#onChange();
  }
}
