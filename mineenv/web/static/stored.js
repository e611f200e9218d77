// Lists a run's games, and scrubs through one.

import { $, downloadPosition, fillSelect, request, showAnswer, showRules } from "./page.js";

const rulesOf = (series) => `${series.board}, ${series.mechanic}`;

export class StoredGames {
  isShown = false;
  #board;
  #series;
  #replay = null;
  #cells = [];
  #next = 0;
  #listings = 0;
  #openings = 0;

  constructor(board, run) {
    this.#board = board;
    this.#series = run.series;
    $("run-name").textContent = run.name;
    fillSelect($("run-rules"), [...new Set(run.series.map(rulesOf))]);
    fillSelect($("run-outcome"), ["", ...run.outcomes], (outcome) => outcome || "any");
    for (const id of ["run-rules", "run-agent", "run-outcome"]) $(id).addEventListener("change", () => this.#list(0));
    $("run-more").addEventListener("click", () => this.#list(this.#next));
    $("run-download").addEventListener("click", () => this.#replay && downloadPosition(this.#replay, this.#cells));
    $("scrub").addEventListener("input", () => this.#draw());
    for (const [id, by] of [["back", -1], ["forward", 1]]) {
      $(id).addEventListener("click", () => {
        $("scrub").stepUp(by);
        this.#draw();
      });
    }
  }

  show() {
    if (!this.#replay) return this.#list(0);
    this.#board.build(this.#replay);
    showRules(this.#replay);
    this.#draw();
  }

  async #list(start) {
    const here = this.#series.filter((series) => rulesOf(series) === $("run-rules").value);
    fillSelect($("run-agent"), here.map((series) => series.agent));
    const place = this.#series.indexOf(here[$("run-agent").selectedIndex]);
    const listing = ++this.#listings;
    const page = await request(`run/${place}?${new URLSearchParams({ outcome: $("run-outcome").value, start })}`);
    if (!page || listing !== this.#listings) return;
    const buttons = page.games.map((game) => this.#button(place, game));
    if (start) $("run-games").append(...buttons);
    else $("run-games").replaceChildren(...(buttons.length ? buttons : ["No game ended that way."]));
    this.#next = page.next;
    $("run-more").hidden = page.next === null;
    if (!start) buttons[0]?.click();
  }

  #button(place, { game, outcome, progress, clicks }) {
    const button = document.createElement("button");
    button.textContent = `Game ${game}: ${outcome}, ${Math.floor(100 * progress)}% in ${clicks} moves`;
    button.addEventListener("click", async () => {
      const opening = ++this.#openings;
      const replay = await request(`run/${place}/${game}`);
      if (!replay || opening !== this.#openings) return;
      for (const other of $("run-games").children) other.ariaPressed = other === button;
      this.#replay = replay;
      Object.assign($("scrub"), { max: replay.steps.length, value: replay.steps.length });
      if (this.isShown) this.show();
    });
    return button;
  }

  #draw() {
    if (!this.#replay) return;
    const { start, steps, mines, outcome, not_judged } = this.#replay;
    const made = $("scrub").valueAsNumber, isEnd = made === steps.length;
    this.#cells = [...start];
    for (const step of steps.slice(0, made)) for (const [cell, value] of step.changes) this.#cells[cell] = value;
    const { texts } = steps[made - 1] ?? this.#replay;
    this.#board.draw({ cells: this.#cells, texts, outcome, mines: isEnd ? mines : null }, { last: steps[made - 1]?.cell });
    $("scrub-place").value = `${made} / ${steps.length}`;
    const caveat = not_judged && ` Risks cannot be judged here: ${not_judged}.`;
    const title = (made ? `Move ${made}` : "The start") + (isEnd ? `, ${outcome}` : "");
    showAnswer({ title, text: (steps[made - 1]?.said ?? "") + caveat });
  }
}
