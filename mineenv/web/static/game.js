// The live game: sends moves in order, and shows what the server answers.

import { showGauges, showNotice } from "./gauges.js";
import { $, downloadPosition, request, showAnswer, showRules } from "./page.js";

const ENDINGS = { won: "Goal reached!", lost: "Boom. Game over." };

export class Game {
  facts = null;
  state = null;
  isShown = true;
  #board;
  #queue = Promise.resolve();
  #marks = {};
  #shownAt = 0;

  constructor(board) {
    this.#board = board;
    setInterval(() => this.#tick(), 250);
  }

  get isOver() { return this.state.outcome !== "playing"; }

  async start(choice, layout) {
    return this.#inTurn(async () => this.#adopt(await request("games", { choice, layout, replaces: this.facts?.id })));
  }

  /** Only a reload goes on with the tab's game; a copied tab would otherwise share it. */
  async resume() {
    const id = sessionStorage.getItem("game");
    const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
    return Boolean(id) && isReload && this.#adopt(await request(`games/${id}`));
  }

  move(kind, cell) {
    const { id } = this.facts;
    this.#inTurn(async () => !this.isOver && this.update(id, await request(`games/${id}/move`, { kind, cell })));
  }

  async answer() {
    await this.#queue;
    const { facts: { id }, state: { moves } } = this;
    const answer = await request(`games/${id}/answer`);
    if (answer && id === this.facts.id && moves === this.state.moves) this.#draw(answer);
  }

  /** Takes a state, unless a newer one has overtaken it. */
  update(id, state, marks = {}) {
    if (!state || id !== this.facts.id || state.moves < this.state.moves) return;
    if (state.moves === this.state.moves) return showNotice(state.notice);
    this.state = state;
    this.#shownAt = performance.now();
    this.#draw(marks);
    if (state.outcome === "lost") this.answer();
  }

  show() {
    this.#board.build(this.facts);
    showRules(this.facts);
    this.#draw(this.#marks);
  }

  download() {
    downloadPosition(this.facts, this.state.cells);
  }

  #adopt(whole) {
    if (!whole) return false;
    sessionStorage.setItem("game", whole.id);
    this.facts = this.state = whole;
    this.#marks = {};
    this.#shownAt = performance.now();
    if (this.isShown) this.show();
    if (whole.outcome === "lost") this.answer();
    return true;
  }

  #inTurn(work) {
    return (this.#queue = this.#queue.then(work, work));
  }

  #draw(marks) {
    this.#marks = marks;
    if (!this.isShown) return;
    this.#board.draw(this.state, marks);
    showAnswer(marks);
    showGauges(this.state);
    const { outcome, cleared } = this.state;
    Object.assign($("status"), { className: outcome, textContent: cleared ? "Cleared!" : ENDINGS[outcome] ?? "" });
    this.#tick();
  }

  #tick() {
    if (!this.state) return;
    const isRunning = this.state.moves > 0 && !this.isOver;
    const seconds = Math.floor(this.state.seconds + (isRunning ? (performance.now() - this.#shownAt) / 1000 : 0));
    $("timer").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}
