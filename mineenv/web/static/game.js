// The live game: sends moves in order, and shows what the server answers.

import { bytesOf } from "./address.js";
import { showGauges, showNotice } from "./gauges.js";
import { $, downloadPosition, request, showAnswer, showProblem, showRemark, showRules } from "./page.js";

const PATIENCE = 3000; // milliseconds before the player may give up on a request
export const ONLY_A_POSITION = "This is a saved position. Its mines are unknown, so it can be read but not played.";

export class Game {
  facts = null;
  state = null;
  isShown = false;
  onChange = () => {};
  #source = {};
  #isStale = false;
  #isHeldUp = false; // the server's copy of this game is still busy with a move that was given up
  #overdue = null;
  #board;
  #queue = Promise.resolve();
  #marks = {};
  #shownAt = 0;

  constructor(board) {
    this.#board = board;
    setInterval(() => this.#tick(), 250);
    document.addEventListener("lostreply", ({ detail: path }) => {
      if (!path.startsWith(`games/${this.facts?.id}/`)) return;
      this.#isStale = true;
      this.#inTurn(() => this.#isStale && this.#catchUp());
    });
  }

  get isOver() { return this.state.outcome !== "playing"; }

  get #hasVerdict() { return this.facts.is_puzzle ? this.isOver : this.state.outcome === "lost"; }

  /** A loaded position has no mines, so it can be read but not played. */
  get isPosition() { return Boolean(this.#source.position); }

  /** The parameters of an address that brings this game back as it stands. */
  get parameters() {
    const { layout, position } = this.#source;
    return { ...this.facts.form.choice, seed: this.facts.seed, layout, position, moves: this.state.record };
  }

  get seconds() {
    const isRunning = this.state.moves > 0 && !this.isOver;
    return this.state.seconds + (isRunning ? (performance.now() - this.#shownAt) / 1000 : 0);
  }

  /** Resolves to whether the server took these parameters. If not, the game stays as it was. */
  open(parameters, { resumes, seconds } = {}) {
    return this.#inTurn(() => this.#open(parameters, resumes, seconds));
  }

  /** Resolves once the moves that were asked for are on the board. */
  settled() { return this.#queue; }

  /** Gives up on a request that is overdue, so that what waits behind it can go on. */
  stopWaiting() {
    if (!this.#overdue) return;
    this.#isStale = this.#isHeldUp = Boolean(this.facts);
    this.#overdue.abort();
  }

  move(kind, cell) {
    if (this.isPosition) return showRemark(ONLY_A_POSITION);
    this.#inTurn(async () => {
      const seen = this.state.record;
      if (this.#isStale && !((await this.#catchUp()) && seen === this.state.record)) return;
      const { id } = this.facts;
      if (!this.isOver) this.update(id, await this.#request(`games/${id}/move`, { kind, cell }));
    });
  }

  /** `rest` has the cells of the last hint that are still to be played. */
  async answer(rest = []) {
    await this.#queue;
    if (this.isPosition) return this.#draw(this.facts.answer);
    const { facts: { id }, state: { moves } } = this;
    const draw = (marks) => id === this.facts.id && moves === this.state.moves && this.#draw(marks);
    const slow = setTimeout(() => draw({ title: "Working it out", text: "The first answer under new rules can take a while." }), 500);
    const answer = await request(`games/${id}/answer?${new URLSearchParams(rest.map((cell) => ["rest", cell]))}`);
    clearTimeout(slow);
    draw(answer ?? {});
  }

  mark(marks) {
    this.#draw(marks);
  }

  /** Takes a state, unless a newer one has overtaken it. */
  update(id, state, marks = {}) {
    if (!state || id !== this.facts.id || state.moves < this.state.moves) return;
    if (state.moves === this.state.moves) return showNotice(state.notice);
    const { to_play = [], safe } = this.#marks, before = this.state.cells;
    const rest = to_play.filter((cell) => (safe.includes(cell) ? state.cells[cell] < 0 : state.cells[cell] === before[cell]));
    this.state = state;
    this.#shownAt = performance.now();
    this.#draw(marks);
    this.onChange();
    if (this.#hasVerdict) this.answer();
    else if (rest.length && !state.turn && !this.isOver) this.answer(rest); // worded afresh, to stay true
  }

  show() {
    this.#board.build(this.facts);
    showRules(this.facts);
    this.#draw(this.#marks);
  }

  download() {
    downloadPosition(this.facts, this.state.cells);
  }

  async #open({ layout, position, moves, ...choice }, resumes, seconds) {
    const bytes = layout && bytesOf(layout);
    if (layout && !bytes) return showProblem("The layout in this address is damaged. Check that the whole link was copied.");
    const whole = await (position
      ? this.#request("sheet", { choice, position })
      : this.#request("games", { choice, layout: bytes, moves, seconds, resumes, replaces: this.facts?.id }));
    if (!whole) return false;
    this.facts = this.state = whole;
    this.#source = { layout, position };
    this.#isStale = this.#isHeldUp = false;
    this.#marks = whole.answer ?? {};
    this.#shownAt = performance.now();
    if (this.isShown) this.show();
    if (this.#hasVerdict) this.answer();
    return true;
  }

  /** Takes the server's own state of this game, or replays it on a server that has forgotten it. */
  async #catchUp() {
    const isCaughtUp = await this.#open(this.parameters, this.#isHeldUp ? undefined : this.facts.id, this.seconds);
    if (isCaughtUp) this.onChange();
    return isCaughtUp;
  }

  /** No fixed limit would do, since the first game under new rules may have code to compile. */
  async #request(path, body) {
    const control = new AbortController();
    const timer = setTimeout(() => {
      this.#overdue = control;
      showRemark("The server has not answered yet. New rules can take a while.", ["Stop waiting", () => this.stopWaiting()]);
    }, PATIENCE);
    const answer = await request(path, body, control.signal);
    clearTimeout(timer);
    if (this.#overdue) showRemark("");
    this.#overdue = null;
    return answer;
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
    Object.assign($("status"), { className: this.state.outcome, textContent: this.state.ending });
    this.#tick();
  }

  #tick() {
    if (!this.state) return;
    const seconds = Math.floor(this.seconds);
    $("timer").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }
}
