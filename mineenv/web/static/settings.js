// The settings form, and the address that records it.

import { $, fillSelect } from "./page.js";

function addField({ name, label, choices, least, default: fallback }) {
  const holder = document.createElement("label");
  const input = Object.assign(document.createElement(choices ? "select" : "input"), { name });
  if (choices) fillSelect(input, choices);
  if (typeof fallback === "boolean") {
    holder.append(Object.assign(input, { type: "checkbox" }), ` ${label}`);
    return $("switches").append(holder);
  }
  if (least !== undefined) Object.assign(input, { type: "number", min: least });
  holder.append(`${label} `, input);
  $("first-click").before(holder);
}

export class Settings {
  #fields = $("settings").elements;
  #options;

  constructor(options, onChange) {
    const fields = this.#fields;
    this.#options = options;
    fillSelect(fields.preset, [...Object.keys(options.boards), "custom"]);
    for (const option of fields.preset.options) option.title = options.boards[option.value] ?? "";
    options.fields.forEach(addField);
    fillSelect(fields.first_click, options.first_clicks);
    $("settings").addEventListener("change", ({ target }) => {
      if (target.type === "file") return;
      if (target === fields.preset) {
        $("custom").hidden = target.value !== "custom";
        fields.board.value = target.value === "custom" ? "12x20/40" : target.value;
      }
      this.#showOptionsOfParts();
      onChange();
    });
  }

  /** Passed on as written: it is for the server to say what is wrong with it. */
  fromAddress() {
    return Object.fromEntries(new URLSearchParams(location.search));
  }

  fromForm() {
    const read = (name) => (this.#fields[name].type === "checkbox" ? this.#fields[name].checked : this.#fields[name].value.trim());
    const entries = Object.keys(this.#options.defaults).map((name) => [name, read(name)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== ""));
  }

  show(choice) {
    for (const [name, fallback] of Object.entries(this.#options.defaults)) {
      const field = this.#fields[name], value = String(choice[name] ?? fallback ?? "");
      const known = [...(field.options ?? [])].find((option) => option.value.toLowerCase() === value.toLowerCase());
      if (field.type === "checkbox") field.checked = /^(true|1|on|yes)$/i.test(value);
      else field.value = known?.value ?? value;
    }
    const board = this.#fields.board.value.toLowerCase();
    $("custom").hidden = board in this.#options.boards;
    this.#fields.preset.value = $("custom").hidden ? board : "custom";
    this.#showOptionsOfParts();
  }

  /** An option is on show, and is sent, only while a part that takes it is chosen. */
  #showOptionsOfParts() {
    for (const { name, when } of this.#options.fields.filter((field) => field.when)) {
      const input = this.#fields[name], fallback = when[1][this.#fields[when[0]].value];
      input.parentElement.hidden = fallback === undefined;
      input.placeholder = fallback ?? "";
      if (fallback === undefined) input.value = "";
    }
  }

  record(choice) {
    this.show(choice);
    const changed = Object.entries(choice).filter(([name, value]) => String(value) !== String(this.#options.defaults[name]));
    history.replaceState(null, "", `?${new URLSearchParams(changed)}`);
  }
}
