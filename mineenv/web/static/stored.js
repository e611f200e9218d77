// Lists stored games, and scrubs through one. The address's fragment holds the series, filter, game and move.

import { $, downloadPosition, fillSelect, request, showAnswer, showRules } from "./page.js";

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const count = (number) => number.toLocaleString("en");

export class StoredGames {
  isShown = false;
  #board;
  #series;
  #outcomes;
  #rulesOf;
  #place = null; // of the series that is listed
  #game = null;
  #replay = null;
  #cells = [];
  #next = 0;
  #listings = 0;
  #openings = 0;
  #recording = 0;

  constructor(board) {
    this.#board = board;
    for (const id of ["run-rules", "run-agent", "run-outcome"]) $(id).addEventListener("change", async () => (await this.#refresh()) && this.#choose());
    $("run-more").addEventListener("click", () => this.#list(this.#next));
    $("run-game").addEventListener("change", ({ target }) => {
      if (target.value && target.reportValidity()) this.#open(target.valueAsNumber);
    });
    $("run-download").addEventListener("click", () => this.#replay && downloadPosition(this.#replay, this.#cells));
    $("scrub").addEventListener("input", () => this.#draw());
    for (const [id, by] of [["back", -1], ["forward", 1]]) {
      $(id).addEventListener("click", () => this.#goTo($("scrub").valueAsNumber + by));
    }
    $("next-blunder").addEventListener("click", () => this.#goTo(this.#blunderAfter($("scrub").valueAsNumber)));
    addEventListener("popstate", () => clearTimeout(this.#recording));
  }

  async show() {
    if (this.#place !== null && !location.hash.includes("series=")) return this.#present();
    this.#board.clear();
    if (await this.#refresh()) this.#fromAddress();
  }

  /** A run may grow while it is served. Resolves to whether it could be read. */
  async #refresh() {
    const run = await request("run");
    if (!run) return false;
    this.#series = run.series;
    this.#outcomes = run.outcomes;
    const isOneRun = run.series.every((series) => series.run === run.series[0].run);
    this.#rulesOf = (series) => `${isOneRun ? "" : `${series.run}: `}${series.board}, ${series.mechanic}`;
    $("run-name").textContent = run.name;
    fillSelect($("run-rules"), [...new Set(run.series.map(this.#rulesOf))]);
    const labels = { "": "all", blunder: "blunders" };
    fillSelect($("run-outcome"), ["", "blunder", ...this.#outcomes], (outcome) => labels[outcome] ?? outcome);
    return true;
  }

  #present() {
    if (!this.#replay) return this.#clear("No game is open");
    this.#board.build(this.#replay);
    showRules(this.#replay);
    this.#draw();
  }

  #fromAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (/^\d+$/.test(asked.get(name)) ? Number(asked.get(name)) : undefined);
    const series = this.#series[number("series") ?? 0];
    $("run-rules").value = this.#rulesOf(series ?? this.#series[0]);
    this.#fillAgents();
    if (!series) return this.#clear("No such series", "This address names games that this server was not started with.");
    $("run-agent").value = series.agent;
    $("run-outcome").value = ["blunder", ...this.#outcomes].find((name) => name === asked.get("filter")) ?? "";
    this.#choose(number("game"), number("move"));
  }

  #fillAgents() {
    const here = this.#series.filter((series) => this.#rulesOf(series) === $("run-rules").value);
    fillSelect($("run-agent"), here.map((series) => series.agent));
    return here;
  }

  /** Lists what the form asks for, and opens the given game or else the first. */
  async #choose(game, move) {
    const place = (this.#place = this.#series.indexOf(this.#fillAgents()[$("run-agent").selectedIndex]));
    this.#clear("Loading");
    $("run-totals").textContent = "";
    $("run-games").replaceChildren($("run-outcome").value === "blunder" ? "Grading the moves…" : "");
    const listing = ++this.#listings;
    const totals = await request(`totals/${place}`);
    if (listing !== this.#listings) return;
    const each = Object.entries(totals ?? {}).map(([outcome, games]) => `${count(games)} ${outcome}`);
    const games = Object.values(totals ?? {}).reduce((sum, some) => sum + some, 0);
    if (totals) $("run-totals").textContent = `${count(games)} game${games === 1 ? "" : "s"}${each.length ? ": " : ""}${each.join(", ")}.`;
    this.#list(0, game, move);
  }

  async #list(start, game, move) {
    const listing = ++this.#listings, outcome = $("run-outcome").value;
    $("run-more").hidden = true;
    const page = await request(`run/${this.#place}?${new URLSearchParams({ outcome, start })}`);
    if (listing !== this.#listings) return;
    const isFirst = !$("run-games").querySelector("button");
    if (isFirst) $("run-games").replaceChildren();
    if (!page) return isFirst && this.#clear("No game is open");
    $("run-games").append(...page.games.map((row) => this.#button(row)));
    this.#next = page.next;
    $("run-more").hidden = page.next === null;
    $("run-more").textContent = outcome === "blunder" ? `Search from game ${page.next}` : "More";
    if (!isFirst) return;
    const reach = page.next === null ? "" : ` before game ${page.next}`;
    const none = outcome === "blunder" ? `No blunder was made${reach}.` : "No game ended that way.";
    if (!page.games.length) $("run-games").append(none);
    game ??= page.games[0]?.game;
    if (game !== undefined) this.#open(game, move);
    else if (!this.#replay) this.#clear("No game is open", none);
  }

  #button({ game, outcome, progress, clicks }) {
    const moves = `${clicks} move${clicks === 1 ? "" : "s"}`;
    const button = element("button", `Game ${game}: ${outcome}, ${Math.floor(100 * progress)}% in ${moves}`);
    button.dataset.game = game;
    button.ariaPressed = game === this.#game;
    button.addEventListener("click", () => this.#open(game));
    return button;
  }

  async #open(game, move) {
    const opening = ++this.#openings;
    const replay = await request(`run/${this.#place}/${game}`);
    if (opening !== this.#openings) return;
    if (!replay) return this.#clear(`Game ${game} cannot be shown`);
    this.#hold(game, replay);
    // A game that the agent itself ended has one more stop, so that no move is blamed for it.
    const end = replay.steps.length + Boolean(replay.ending);
    $("scrub").max = end;
    $("scrub").value = move ?? (($("run-outcome").value === "blunder" && this.#blunderAfter(0)) || end);
    if (this.isShown) this.#present();
  }

  #hold(game, replay) {
    this.#game = game;
    this.#replay = replay;
    $("run-game").value = game ?? "";
    for (const button of $("run-games").children) button.ariaPressed = button.dataset.game === String(game);
    for (const id of ["back", "forward", "scrub", "next-blunder", "run-download"]) $(id).disabled = !replay;
  }

  #clear(title, text) {
    this.#openings++;
    this.#hold(null, null);
    $("scrub-place").value = "";
    this.#showPassages([]);
    if (!this.isShown) return;
    this.#board.clear();
    showRules({ mechanic: this.#series?.[this.#place]?.mechanic ?? "", description: [] });
    showAnswer({ title, text });
    if (title !== "Loading" && this.#place !== null) this.#record();
  }

  /** The number of the next move that is a blunder, or 0. */
  #blunderAfter(move) {
    return this.#replay.steps.findIndex((step, index) => index >= move && step.is_blunder) + 1;
  }

  #goTo(move) {
    $("scrub").value = move;
    this.#draw();
  }

  #draw() {
    if (!this.#replay) return;
    const { start, steps, mines, outcome, ending, not_judged, model_gap, instructions, last_passages } = this.#replay;
    const stop = $("scrub").valueAsNumber, made = Math.min(stop, steps.length), isEnd = stop === Number($("scrub").max);
    const step = steps[stop - 1];
    this.#cells = [...start];
    for (const { changes } of steps.slice(0, made)) for (const [cell, value] of changes) this.#cells[cell] = value;
    const { texts } = steps[made - 1] ?? this.#replay;
    this.#board.draw({ cells: this.#cells, texts, outcome, mines: isEnd ? mines : null }, { last: step?.cell, safe: step?.safe });
    $("scrub-place").value = stop > made ? "end" : `${made} / ${steps.length}`;
    $("next-blunder").disabled = !this.#blunderAfter(stop);
    const caveat = not_judged ? ` Risks cannot be judged here: ${not_judged}.` : model_gap && ` Risks are estimates here: ${model_gap}.`;
    if (stop > made) showAnswer({ title: `Outcome: ${outcome}`, text: ending });
    else showAnswer({ title: (made ? `Move ${made}` : "The start") + (isEnd ? `, ${outcome}` : ""), text: step ? step.said + caveat : "" });
    this.#showPassages([...(stop ? step?.passages ?? [] : instructions), ...(isEnd ? last_passages : [])]);
    this.#record(stop);
  }

  /** A model's words are only ever set as text. What it was sent is long, and so starts folded. */
  #showPassages(passages) {
    $("run-said").hidden = !passages.length;
    $("run-passages").replaceChildren(...passages.map(([heading, text]) => {
      const fold = Object.assign(document.createElement("details"), { open: !heading.startsWith("The agent was sent") });
      fold.append(element("summary", heading), element("pre", text));
      return fold;
    }));
  }

  // Browsers limit how often the address may change, and a drag of the slider would pass that.
  #record(move) {
    const parts = { series: this.#place, filter: $("run-outcome").value || null, game: this.#game, move };
    const fragment = new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== null && value !== undefined));
    clearTimeout(this.#recording);
    this.#recording = setTimeout(() => this.isShown && history.replaceState(history.state, "", `#${fragment}`), 150);
  }
}
