// Lets an agent play the live game: play, pause, step, cancel and speed.

import { $, fillSelect, request } from "./page.js";

const INVITATION = $("agent-said").textContent;

export class Watcher {
  #game;
  #spell = 0; // counts pauses, so that a loop can tell that it has been ended
  #isPlaying = false;
  #pending = null; // the move that has been asked for
  #recalled = Promise.resolve();
  #last = null; // the turn on show

  constructor(game, { agents, agent_notes, first_agent }) {
    this.#game = game;
    fillSelect($("agent"), agents, (name) => (Object.hasOwn(agent_notes, name) ? `${name} (${agent_notes[name]})` : name));
    $("agent").value = [sessionStorage.getItem("agent"), first_agent, agents[0]].find((name) => agents.includes(name));
    $("agent").addEventListener("change", () => {
      sessionStorage.setItem("agent", $("agent").value);
      this.takeBack();
    });
    $("agent-play").addEventListener("click", () => {
      if (this.#pending?.isSlow) this.takeBack();
      else if (this.#isPlaying) this.pause();
      else this.#play();
    });
    $("agent-step").addEventListener("click", () => {
      this.pause();
      this.#step();
    });
    $("agent-odds").addEventListener("change", () => {
      const { id, moves, turn } = this.#last ?? {};
      if (id && id === game.facts.id && moves === game.state.moves) game.mark(this.#marks(turn));
    });
  }

  pause() {
    this.#spell++;
    this.#isPlaying = false;
    this.#label();
  }

  /** Also voids a move that the agent is still thinking about, and clears its words. Returns whether it had the game. */
  takeBack() {
    const pending = this.#pending, hadGame = this.#isPlaying || Boolean(pending);
    this.#say({ said: hadGame ? "You took the game back." : INVITATION });
    this.#pending = null;
    if (pending) {
      this.#recalled = request(`games/${pending.id}/recall`, {}).then((state) => this.#game.update(pending.id, state));
    }
    this.pause();
    return hadGame;
  }

  async #play() {
    const spell = this.#spell;
    this.#isPlaying = true;
    this.#label();
    while (spell === this.#spell && (await this.#step())) {
      const speed = $("speed").valueAsNumber;
      await new Promise((resolve) => setTimeout(resolve, speed === 10 ? 0 : 2000 * 0.6 ** speed));
    }
    if (spell === this.#spell) this.pause();
  }

  /** Resolves to whether the agent can go on. */
  #step() {
    if (!this.#pending) {
      this.#pending = { id: this.#game.facts.id };
      this.#pending.done = this.#ask(this.#pending);
    }
    return this.#pending.done;
  }

  async #ask(pending) {
    const { id } = pending, agent = $("agent").value;
    const notice = setTimeout(() => {
      if (pending !== this.#pending) return;
      pending.isSlow = true;
      this.#say({ said: `${agent} is still thinking. Cancel takes the game back.` });
      this.#label();
    }, 1000);
    await this.#recalled; // a recall that arrived late would cancel this move
    const state = pending === this.#pending && (await request(`games/${id}/step`, { agent }));
    clearTimeout(notice);
    if (pending !== this.#pending) return false;
    this.#pending = null;
    this.#label();
    if (!state || id !== this.#game.facts.id) {
      this.#say({ said: INVITATION });
      return false;
    }
    const { turn, moves, outcome } = state;
    this.#last = { id, moves, turn };
    this.#say(turn);
    this.#game.update(id, state, this.#marks(turn));
    return !turn.stop && outcome === "playing";
  }

  /** The judge's words on the move or, for an agent that has them, its odds. */
  #marks({ cell, marks, odds }) {
    const shown = odds && $("agent-odds").checked ? { title: "The agent's odds", ...odds } : marks;
    return { ...shown, last: cell };
  }

  #say({ said, note, odds }) {
    $("agent-said").textContent = note ? `${said} ${note}` : said;
    $("agent-odds").parentElement.hidden = !odds;
  }

  #label() {
    $("agent-play").textContent = this.#pending?.isSlow ? "Cancel" : this.#isPlaying ? "Pause" : "Play";
  }
}
