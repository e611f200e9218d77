// Lets an agent play the live game: play, pause, step and speed.

import { $, fillSelect, request } from "./page.js";

export class Watcher {
  #game;
  #spell = 0; // counts pauses, so that a loop can tell that it has been ended
  #isPlaying = false;
  #pending = null;

  constructor(game, agents) {
    this.#game = game;
    fillSelect($("agent"), agents);
    if (agents.includes("pafg")) $("agent").value = "pafg";
    $("agent-play").addEventListener("click", () => (this.#isPlaying ? this.pause() : this.#play()));
    $("agent-step").addEventListener("click", () => {
      this.pause();
      this.#step();
    });
  }

  pause() {
    this.#spell++;
    this.#setPlaying(false);
  }

  /** Also voids a move that the agent is still thinking about. Returns whether an agent had the game. */
  takeBack() {
    const { id } = this.#game.facts ?? {};
    if (this.#pending && id === this.#pending.id) request(`games/${id}/recall`, {}).then((state) => this.#game.update(id, state));
    const hadGame = this.#isPlaying || Boolean(this.#pending && id === this.#pending.id);
    if (hadGame) $("agent-said").textContent = "You took the game back.";
    this.pause();
    return hadGame;
  }

  async #play() {
    const spell = this.#spell;
    this.#setPlaying(true);
    while (spell === this.#spell && (await this.#step())) {
      const speed = $("speed").valueAsNumber;
      await new Promise((resolve) => setTimeout(resolve, speed === 10 ? 0 : 2000 * 0.6 ** speed));
    }
    if (spell === this.#spell) this.pause();
  }

  /** Resolves to whether the agent can go on. */
  #step() {
    const { id } = this.#game.facts;
    if (this.#pending?.id !== id) {
      const pending = (this.#pending = { id, done: this.#ask(id) });
      pending.done.finally(() => this.#pending === pending && (this.#pending = null));
    }
    return this.#pending.done;
  }

  async #ask(id) {
    const agent = $("agent").value;
    const notice = setTimeout(() => ($("agent-said").textContent = `${agent} is thinking…`), 600);
    const state = await request(`games/${id}/step`, { agent });
    clearTimeout(notice);
    if (!state || id !== this.#game.facts.id) return false;
    $("agent-said").textContent = state.turn.said;
    this.#game.update(id, state, { last: state.turn.cell });
    return !state.turn.stop && state.outcome === "playing";
  }

  #setPlaying(isPlaying) {
    this.#isPlaying = isPlaying;
    $("agent-play").textContent = isPlaying ? "Pause" : "Play";
  }
}
