// Wires the parts of the page together.

import { Board } from "./board.js";
import { Game } from "./game.js";
import { listen, listenForShortcuts } from "./input.js";
import { $, request, showProblem } from "./page.js";
import { Settings } from "./settings.js";
import { StoredGames } from "./stored.js";
import { Watcher } from "./watch.js";

const LARGEST_LAYOUT = 10_000; // bytes; more than any board that the page shows

const options = await request("options");
if (options) await start(options);

async function start(options) {
  const board = new Board();
  const game = new Game(board);
  const watcher = new Watcher(game, options.agents);
  let layout; // a loaded .mbf, which Restart plays again
  const settings = new Settings(options, () => deal(settings.fromForm()));

  async function deal(choice, bytes) {
    watcher.takeBack();
    if (!(await game.start(choice, bytes))) return false;
    layout = bytes;
    settings.record({ ...choice, seed: game.facts.seed });
    if (bytes) history.replaceState(null, "", location.pathname); // no address can name a file
    return true;
  }

  const newGame = () => deal({ ...settings.fromForm(), seed: undefined });
  listen(board, (kind, cell) => game.isShown && game.move(kind, cell), () => watcher.takeBack());
  $("new-game").addEventListener("click", newGame);
  $("hint").addEventListener("click", () => game.answer());
  $("download").addEventListener("click", () => game.download());
  $("load").addEventListener("click", () => $("layout").click());
  $("settings").addEventListener("submit", (event) => {
    event.preventDefault();
    deal(settings.fromForm(), layout);
  });
  $("layout").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    if (file?.size > LARGEST_LAYOUT) showProblem("That file is too large for a board that this page can show.");
    else if (file) await deal(settings.fromForm(), [...new Uint8Array(await file.arrayBuffer())]);
    target.value = "";
  });
  listenForShortcuts({ n: () => game.isShown && newGame(), h: () => game.isShown && game.answer() });

  const asked = settings.fromAddress();
  settings.show(asked);
  if (!(await game.resume()) && !(await deal(asked))) {
    const problem = $("problem").textContent;
    if (await deal({})) showProblem(`${problem} This is a game with the default settings instead.`);
  }
  if (options.run) addTabs(game, watcher, new StoredGames(board, options.run));
}

function addTabs(game, watcher, stored) {
  const choose = (mode) => {
    sessionStorage.setItem("mode", mode);
    watcher.pause();
    for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== mode;
    game.isShown = $("tab-play").ariaPressed = mode === "play";
    stored.isShown = $("tab-run").ariaPressed = mode === "run";
    (game.isShown ? game : stored).show();
  };
  $("tabs").hidden = false;
  for (const mode of ["play", "run"]) $(`tab-${mode}`).addEventListener("click", () => choose(mode));
  choose(sessionStorage.getItem("mode") ?? "run");
}
