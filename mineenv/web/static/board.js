// Draws the board that the server describes.

import { $ } from "./page.js";

const KINDS = { "-1": "hidden", "-2": "flag", "-3": "exploded", "-4": "warning" };
const WORDS = { hidden: "hidden", flag: "flagged", exploded: "exploded mine", warning: "warning of a mine", mine: "mine", "flag wrong": "wrongly flagged" };
const LEGEND = {
  tinted: "The two shades are the colours of the checkerboard.",
  wrapped: "The faint border repeats the opposite edge.",
  warning: "A triangle warns of a mine.",
  changed: "The highlighted clues have just changed.",
};
// A cell's width in pixels.
const SMALLEST = 17, TOUCHABLE = 24, ZOOMED = 38, LARGEST = 54;
// Pixels of the window's height that the rest of the game needs, with one column and with two.
const RESERVED = { narrow: 340, wide: 250 };
const LABEL = 16; // as in board.css

export class Board {
  element = $("board");
  cells = [];
  #facts;
  #copies = []; // for each cell, its faint copies across a wrapped edge
  #looks = [];
  #clues = []; // the text of each open cell, and null for the others
  #view = "";
  #changed = new Set();
  #outlined = new Set();
  #isFresh = false; // not yet scrolled to its first open cell

  constructor() {
    const refit = () => requestAnimationFrame(() => this.#fit());
    new ResizeObserver(refit).observe($("frame"));
    addEventListener("resize", refit);
    $("zoom").addEventListener("click", () => {
      $("zoom").ariaPressed = $("zoom").ariaPressed !== "true";
      this.#fit();
      this.#scrollToMarks();
    });
  }

  get rows() { return this.#facts.rows; }
  get cols() { return this.#facts.cols; }

  /** Shows no board, until the next is built. */
  clear() {
    $("sheet").hidden = true;
    $("legend").textContent = "";
  }

  build(facts) {
    $("sheet").hidden = false;
    const { rows, cols } = (this.#facts = facts);
    const hadFocus = this.element.contains(document.activeElement);
    this.#looks = [];
    this.#clues = [];
    this.#view = "";
    this.#outlined = new Set();
    for (const name of ["hexagonal", "wrapped"]) $("sheet").classList.toggle(name, facts[name]);
    this.cells = range(rows * cols).map((index) => {
      const cell = Object.assign(tile(Math.floor(index / cols), index % cols), { role: "gridcell", tabIndex: index ? -1 : 0 });
      cell.dataset.cell = index;
      return cell;
    });
    this.element.replaceChildren(...range(rows).map((r) => {
      const row = Object.assign(document.createElement("div"), { role: "row" });
      row.append(...this.cells.slice(r * cols, (r + 1) * cols));
      return row;
    }));
    this.#buildCopies();
    const label = (textContent) => Object.assign(document.createElement("span"), { textContent });
    $("row-labels").replaceChildren(...range(rows).map(label));
    $("column-labels").replaceChildren(...range(cols).map(label));
    this.#fit();
    this.#isFresh = true;
    if (hadFocus) this.cells[0].focus({ preventScroll: true });
  }

  /** `mines` comes only with a finished game. `marks` has any of clues, safe, mines, risks, last. */
  draw({ cells, texts, mines, outcome }, marks = {}) {
    const { symbols, reads, checkered, wrapped } = this.#facts;
    this.element.classList.toggle("over", Boolean(mines));
    this.#noteChanges(cells, cells.map((code, index) => (code < 0 ? null : texts?.[index] ?? symbols[code] ?? String(code))));
    const [mined, used, safe, danger] = [mines, marks.clues, marks.safe, marks.mines].map((list) => new Set(list ?? []));
    const lowest = Math.min(...(marks.risks ?? []).filter((risk) => risk !== null));
    this.#looks = cells.map((code, index) => {
      let kind = KINDS[code] ?? "open";
      if (kind === "hidden" && mined.has(index)) kind = outcome === "won" ? "flag" : "mine";
      else if (kind === "flag" && mines && !mined.has(index)) kind = "flag wrong";
      const clue = this.#clues[index] ?? "";
      // A zero is left blank once it has nothing more to tell.
      const isSpent = clue === "0" && !used.has(index) && !this.#changed.has(index) && reads[index]?.every((near) => cells[near] >= 0);
      const look = { classes: [kind], text: isSpent ? "" : clue, words: [WORDS[kind] ?? (clue || "blank")] };
      const mark = (name, words) => { look.classes.push(name); look.words.push(words); };
      if (clue) look.classes.push(colourOf(clue));
      if (checkered && (Math.floor(index / this.cols) + (index % this.cols)) % 2) look.classes.push("tinted");
      if (this.#changed.has(index)) mark("changed", "just changed");
      if (used.has(index)) mark("clue", "used in the deduction");
      if (safe.has(index)) mark("safe", "proved safe");
      if (danger.has(index)) mark("danger", "proved a mine");
      if (marks.last === index) mark("last", "last move");
      const risk = kind === "hidden" || kind === "flag" ? marks.risks?.[index] : null;
      if (typeof risk === "number") {
        Object.assign(look, { risk, text: percent(risk) });
        mark(risk - lowest < 1e-9 ? "risk lowest" : "risk", `${look.text}% risk`);
      }
      return look;
    });
    cells.forEach((_, index) => this.#paint(index));
    const shown = { tinted: checkered, wrapped, warning: cells.some((code) => KINDS[code] === "warning"), changed: this.#changed.size };
    $("legend").textContent = Object.keys(LEGEND).filter((key) => shown[key]).map((key) => LEGEND[key]).join(" ");
    // On the next frame, since the words that come with the marks may leave the board less room.
    requestAnimationFrame(() => this.#scrollToMarks());
  }

  /** Lights a cell's row and column labels, and outlines the cells that its clue reads; null clears. */
  outline(index) {
    const before = this.#outlined;
    this.#outlined = new Set(this.isClue(index) ? this.#facts.reads[index] : []);
    for (const cell of [...before, ...this.#outlined]) this.#paint(cell);
    for (const label of $("sheet").querySelectorAll(".current")) label.className = "";
    if (index === null) return;
    $("row-labels").children[Math.floor(index / this.cols)].className = "current";
    $("column-labels").children[index % this.cols].className = "current";
  }

  isClue(index) { return typeof this.#clues[index] === "string"; }

  #buildCopies() {
    const { rows, cols, wrapped } = this.#facts;
    this.#copies = this.cells.map(() => []);
    for (let r = -1; wrapped && r <= rows; r++) {
      for (const c of r < 0 || r === rows ? range(cols + 2).map((n) => n - 1) : [-1, cols]) {
        this.#copies[((r + rows) % rows) * cols + ((c + cols) % cols)].push(tile(r, c));
      }
    }
    $("copies").replaceChildren(...this.#copies.flat());
  }

  /** Drawing one position again, with other marks, keeps its changes. */
  #noteChanges(cells, clues) {
    const view = JSON.stringify([cells, clues]);
    if (view === this.#view) return;
    this.#changed = new Set(range(clues.length).filter((i) => this.isClue(i) && clues[i] !== null && clues[i] !== this.#clues[i]));
    this.#view = view;
    this.#clues = clues;
  }

  #paint(index) {
    const { classes, text, words, risk } = this.#looks[index];
    const cell = this.cells[index];
    const look = [...classes, ...(this.#outlined.has(index) ? ["counted"] : [])].join(" ");
    const label = `Row ${Math.floor(index / this.cols)}, column ${index % this.cols}: ${words.join(", ")}`;
    if (cell.dataset.look === look && cell.ariaLabel === label && cell.textContent === text) return;
    Object.assign(cell, { ariaLabel: label, title: text.length > 3 ? text : "" }).dataset.look = look;
    for (const each of [cell, ...this.#copies[index]]) {
      const isOddRow = each.style.getPropertyValue("--row") % 2;
      each.className = `${each === cell ? "cell " : ""}tile ${isOddRow ? "odd-row " : ""}${look}`;
      each.textContent = text;
      each.style.setProperty("--length", [...text].length || 1);
      each.style.setProperty("--risk", risk ?? 0);
    }
  }

  /** Scrolls the board, and never the page, to the cell that the words are about. */
  #scrollToMarks() {
    const marks = [".safe", ".danger", ".last", ".clue", ".lowest", ...(this.#isFresh ? [".open"] : [])];
    const marked = marks.map((mark) => this.element.querySelector(mark)).find(Boolean);
    this.#isFresh = false;
    if (!marked) return;
    const cell = marked.getBoundingClientRect(), frame = $("frame").getBoundingClientRect();
    const toCentre = (start, end) => {
      const isInView = cell[start] >= frame[start] + LABEL && cell[end] <= frame[end];
      return isInView ? 0 : (cell[start] + cell[end] - frame[start] - frame[end]) / 2;
    };
    $("frame").scrollBy(toCentre("left", "right"), toCentre("top", "bottom"));
  }

  /** The whole board is shown if it can be read so. If not, it scrolls, with cells that a finger can hit. */
  #fit() {
    if (!this.#facts) return;
    const { rows, cols, hexagonal, wrapped } = this.#facts;
    const across = cols + hexagonal / 2 + 2 * wrapped;
    const down = (rows + 2 * wrapped) * (hexagonal ? 0.866 : 1) + (hexagonal ? 0.29 : 0);
    const reserved = RESERVED[matchMedia("(min-width: 56rem)").matches ? "wide" : "narrow"];
    const byWidth = ($("frame").offsetWidth - LABEL) / across;
    const byHeight = (document.documentElement.clientHeight - reserved - LABEL) / down;
    const fitted = byWidth < SMALLEST ? TOUCHABLE : Math.floor(Math.min(LARGEST, byWidth, Math.max(byHeight, TOUCHABLE)));
    $("zoom").hidden = fitted >= ZOOMED - 6;
    const size = !$("zoom").hidden && $("zoom").ariaPressed === "true" ? ZOOMED : fitted;
    $("sheet").classList.toggle("roomy", size >= ZOOMED);
    for (const [name, value] of Object.entries({ rows, cols, size: `${size}px` })) $("sheet").style.setProperty(`--${name}`, value);
  }
}

const range = (length) => Array.from({ length }, (_, index) => index);

function tile(row, col) {
  const element = document.createElement("div");
  element.style.setProperty("--row", row);
  element.style.setProperty("--col", col);
  return element;
}

/** A number has its classic colour, and a text such as 2|1 that of its numbers' sum. */
export function colourOf(clue) {
  const numbers = clue.match(/\d+/g);
  if (!numbers) return "text";
  const sum = numbers.reduce((total, number) => total + Number(number), 0);
  return `n${sum && ((sum - 1) % 8) + 1}`;
}

/** Only a certainty is shown as 0 or 100. The style sheet adds the sign where there is room. */
function percent(risk) {
  const rounded = Math.round(100 * risk);
  if (rounded === 0 && risk > 0) return "<1";
  return rounded === 100 && risk < 1 ? ">99" : `${rounded}`;
}
