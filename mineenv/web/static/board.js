// Draws the board that the server describes.

import { $ } from "./page.js";

const KINDS = { "-1": "hidden", "-2": "flag", "-3": "exploded", "-4": "warning" };
const WORDS = { hidden: "hidden", flag: "flagged", exploded: "exploded mine", warning: "warning of a mine", mine: "mine", "flag wrong": "wrongly flagged" };
const SMALLEST = 20, LARGEST = 46; // pixels a cell

export class Board {
  element = $("board");
  cells = [];
  isTurned = false;
  #facts;
  #values = [];
  #outlined = [];

  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe($("frame"));
  }

  get rows() { return this.#facts.rows; }
  get cols() { return this.#facts.cols; }

  build(facts) {
    const hadFocus = this.element.contains(document.activeElement);
    this.#facts = facts;
    this.#outlined = [];
    this.element.classList.toggle("hexagonal", facts.hexagonal);
    this.cells = Array.from({ length: facts.rows * facts.cols }, (_, index) => {
      const cell = Object.assign(document.createElement("div"), { role: "gridcell", tabIndex: index ? -1 : 0 });
      cell.dataset.cell = index;
      return cell;
    });
    this.element.replaceChildren(...Array.from({ length: facts.rows }, (_, r) => {
      const row = Object.assign(document.createElement("div"), { role: "row" });
      row.append(...this.cells.slice(r * facts.cols, (r + 1) * facts.cols));
      return row;
    }));
    this.#fit();
    if (hadFocus) this.cells[0].focus();
  }

  /** `mines` comes only with a finished game. `marks` has any of clues, safe, mines, risks, last. */
  draw({ cells, texts, mines, outcome }, marks = {}) {
    this.#values = cells;
    this.element.classList.toggle("over", Boolean(mines));
    const mined = new Set(mines ?? []);
    const [clues, safe, danger] = [marks.clues, marks.safe, marks.mines].map((list) => new Set(list ?? []));
    const lowest = Math.min(...(marks.risks ?? []).filter((risk) => risk !== null));
    cells.forEach((value, index) => {
      let kind = KINDS[value] ?? `open n${value && ((value - 1) % 8) + 1}`;
      if (kind === "hidden" && mined.has(index)) kind = outcome === "won" ? "flag" : "mine";
      else if (kind === "flag" && mines && !mined.has(index)) kind = "flag wrong";
      const clue = value < 0 ? "" : texts?.[index] ?? this.#facts.symbols[value] ?? String(value);
      const text = kind === "warning" ? "!" : clue === "0" ? "" : clue;
      const look = { classes: [kind], text, words: [WORDS[kind] ?? (clue || "blank")] };
      if (text.length > 2) look.classes.push("long");
      const mark = (name, words) => { look.classes.push(name); look.words.push(words); };
      if (clues.has(index)) mark("clue", "used in the deduction");
      if (safe.has(index)) mark("safe", "proved safe");
      if (danger.has(index)) mark("danger", "proved a mine");
      if (marks.last === index) mark("last", "last move");
      const risk = kind === "hidden" ? marks.risks?.[index] : null;
      if (typeof risk === "number") {
        look.text = String(Math.min(Math.max(Math.round(100 * risk), 1), risk < 1 ? 99 : 100));
        mark(risk - lowest < 1e-9 ? "risk lowest" : "risk", `${look.text}% risk`);
        this.cells[index].style.setProperty("--risk", risk);
      }
      this.#paint(index, look);
    });
  }

  /** Outlines the cells that a clue counts; null clears. */
  outline(index) {
    for (const cell of this.#outlined) this.cells[cell].classList.remove("counted");
    this.#outlined = index !== null && this.#values[index] >= 0 ? this.#facts.neighbors[index] : [];
    for (const cell of this.#outlined) this.cells[cell].classList.add("counted");
  }

  #paint(index, { classes, text, words }) {
    const cell = this.cells[index];
    const className = ["cell", ...classes, ...(this.#outlined.includes(index) ? ["counted"] : [])].join(" ");
    if (cell.className === className && cell.textContent === text) return;
    const ariaLabel = `Row ${Math.floor(index / this.cols)}, column ${index % this.cols}: ${words.join(", ")}`;
    Object.assign(cell, { className, ariaLabel, textContent: text });
  }

  // A wide board is turned on a phone, where it would otherwise be too small to touch.
  #fit() {
    if (!this.#facts) return;
    const width = $("frame").clientWidth - 4;
    this.isTurned = !this.#facts.hexagonal && this.cols > this.rows && this.cols * SMALLEST > width && width < 600;
    const [across, down] = this.isTurned ? [this.rows, this.cols] : [this.cols, this.rows];
    const tallest = width < 600 ? LARGEST : (innerHeight - 345) / down;
    const size = Math.max(SMALLEST, Math.floor(Math.min(LARGEST, width / (across + this.#facts.hexagonal / 2), tallest)));
    for (const [name, value] of [["rows", this.rows], ["cols", this.cols], ["size", `${size}px`]]) {
      this.element.style.setProperty(`--${name}`, value);
    }
    this.element.classList.toggle("turned", this.isTurned);
    $("turned").hidden = !this.isTurned;
  }
}
