// Wires the parts of the page together, and keeps the page and its address in step.

import { given, linkTo, push, readAddress, rewrite } from "./address.js";
import { Board } from "./board.js";
import { Gallery } from "./gallery.js";
import { Game, ONLY_A_POSITION } from "./game.js";
import { listen, listenForShortcuts } from "./input.js";
import { $, request, showProblem, showRemark } from "./page.js";
import { Settings } from "./settings.js";
import { StoredGames } from "./stored.js";
import { Watcher } from "./watch.js";

const LARGEST_FILE = 12_000; // bytes; more than any board that the page shows
const MODES = ["gallery", "play", "run"];

const options = await request("options");
if (options) await start(options);

async function start(options) {
  const board = new Board();
  const game = new Game(board);
  const watcher = new Watcher(game, options);
  const settings = new Settings(options, () => change());
  const stored = options.has_run ? new StoredGames(board) : null;
  const views = { gallery: new Gallery(), play: game, run: stored };
  let mode, visits = 0, turn = Promise.resolve();

  /** One change of game at a time, each after the moves that came before it. */
  const inTurn = (work) => (turn = turn.then(() => game.settled()).then(work).catch(reportError));
  /** For what leaves the game behind, and so need not wait for a move that hangs. */
  const leaving = (work) => (game.stopWaiting(), inTurn(work));
  const entry = () => [{ mode: "play", game: game.facts.id, seconds: game.seconds }, linkTo(game.parameters)];
  const unplayed = () => ({ ...game.parameters, moves: undefined });

  function showMode(chosen) {
    mode = chosen;
    watcher.pause();
    for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== mode;
    $("gallery").hidden = mode !== "gallery";
    document.querySelector("main").hidden = mode === "gallery";
    for (const each of MODES) {
      $(`tab-${each}`).ariaPressed = each === mode;
      if (views[each]) views[each].isShown = each === mode;
    }
    views[mode].show();
  }

  function showOpening() {
    const { moves, layout } = game.parameters, first = moves?.match(/^(f\d+\.)*a?\d+/)?.[0];
    $("opening").hidden = !first || Boolean(layout);
    $("opening").href = linkTo({ ...game.parameters, moves: first });
  }

  /** Whether or not the server takes the parameters, the form then shows the game on the board. */
  async function open(parameters, remembered) {
    watcher.takeBack();
    const visit = visits;
    const isOpen = await game.open(given(parameters), remembered);
    if (game.facts) settings.show(game.facts.form, game.parameters);
    if (!isOpen || visit !== visits) return false; // Back or Forward has moved on meanwhile
    watcher.takeBack(); // clears its words on the game that was left
    for (const id of ["agent-play", "agent-step"]) $(id).disabled = game.isPosition;
    showRemark(game.isPosition ? ONLY_A_POSITION : game.facts.remark);
    showOpening();
    return true;
  }

  /** Starts another game, in an entry of the history of its own. */
  async function deal(parameters) {
    const left = entry()[1], wasUnderWay = game.state.moves > 0 && !game.isOver;
    if (!(await open(parameters))) return false;
    (entry()[1] === left ? rewrite : push)(...entry());
    if (wasUnderWay && $("remark").hidden) showRemark("Your last game is kept.", ["Back to it", () => history.back()]);
    return true;
  }

  const change = () => leaving(() => settings.hasEdits && deal(settings.take(unplayed())));
  const restart = () => leaving(() => deal(settings.take(unplayed())));
  const newGame = () => leaving(() => deal(settings.take({ ...game.facts.form.choice, board: game.facts.form.shown.board })));
  const answer = () => turn.then(() => game.answer());

  /** A setting that was typed before the click comes first. The move is made if it still fits the board. */
  function move(kind, cell) {
    const { rows, cols } = game.facts;
    inTurn(async () => {
      if (settings.hasEdits && !(await deal(settings.take(unplayed())))) return;
      if (rows === game.facts.rows && cols === game.facts.cols) game.move(kind, cell);
    });
  }

  async function load(file) {
    if (file.size > LARGEST_FILE) return showProblem(`${file.name} is not an .mbf file or a .mine position of a size that this page shows.`);
    const found = await request("upload", { name: file.name, data: [...new Uint8Array(await file.arrayBuffer())] });
    if (!found) return;
    if (found.position) return deal(found);
    const { no_guess, ...kept } = game.facts.form.choice;
    if (!(await deal({ ...kept, ...found })) || game.facts.form.shown.no_guess || game.isOver) return;
    const findStart = () => inTurn(() => deal({ ...unplayed(), no_guess: "true" }));
    showRemark("An .mbf file names no start, so your first click can hit a mine.", ["Find a no-guess start", findStart]);
  }

  /** Shows what the address holds. Only a reload goes on with the server's game: a copied tab would share it. */
  async function follow(isReload) {
    const { parameters, others } = readAddress(options), remembered = history.state ?? {}, visit = visits;
    const isGame = Object.keys(parameters).length > 0;
    showRemark("");
    if (!isGame) return showMode(remembered.mode === "gallery" || !stored ? "gallery" : "run");
    let problem = "";
    const attempts = [[parameters, ""], [{ ...parameters, moves: "" }, "This is its board before any move."], [{}, "This is a game with the default settings instead."]];
    for (const [attempt, instead] of attempts.filter((_, place) => place !== 1 || parameters.moves)) {
      if (await open(attempt, { seconds: remembered.seconds, resumes: isReload && !instead ? remembered.game : undefined })) {
        showMode("play");
        (instead ? push : rewrite)(...entry()); // a refused link is kept, one step back
        if (instead) showProblem(`${problem} ${instead}`);
        else if (others.length) showRemark(`This link's ${others.join(", ")} means nothing here, and was left out.`);
        return;
      }
      if (visit !== visits) return;
      problem ||= $("problem").textContent;
    }
  }

  async function choose(chosen) {
    if (chosen === mode || (chosen === "play" && !game.facts && !(await open({})))) return;
    push(...(chosen === "play" ? entry() : [{ mode: chosen }, location.pathname]));
    showRemark("");
    showMode(chosen);
  }

  game.onChange = () => {
    if (mode !== "play") return;
    rewrite(...entry());
    showRemark("");
    showOpening();
  };
  listen(board, (kind, cell) => game.isShown && move(kind, cell), () => watcher.takeBack());
  $("new-game").addEventListener("click", newGame);
  $("hint").addEventListener("click", answer);
  $("download").addEventListener("click", () => inTurn(() => game.download()));
  $("load").addEventListener("click", () => $("layout").click());
  $("settings").addEventListener("submit", (event) => {
    event.preventDefault();
    restart();
  });
  $("layout").addEventListener("change", ({ target }) => {
    const [file] = target.files;
    if (file) inTurn(() => load(file).finally(() => (target.value = "")));
  });
  listenForShortcuts({ n: () => game.isShown && newGame(), h: () => game.isShown && answer() });
  addEventListener("pointerdown", ({ target }) => target === $("remark-action") || showRemark(""));
  $("tab-run").hidden = !stored;
  for (const each of MODES) $(`tab-${each}`).addEventListener("click", () => leaving(() => choose(each)));
  addEventListener("popstate", () => {
    visits++;
    mode = null; // a late reply must not write the game that was left into this entry
    watcher.pause();
    leaving(() => follow(false));
  });

  const wantsForm = location.hash === "#settings";
  await inTurn(() => follow(performance.getEntriesByType("navigation")[0]?.type === "reload"));
  if (wantsForm) $("settings").elements.mechanic.focus();
}
