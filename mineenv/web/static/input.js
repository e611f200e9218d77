// Turns mouse, touch and keyboard into moves and shortcuts.

import { $ } from "./page.js";

const LONG_PRESS = 380; // milliseconds
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -999], End: [0, 999] };

const cellOf = (event) => (event.target.dataset.cell === undefined ? null : Number(event.target.dataset.cell));
const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/**
 * Calls onMove("click" | "flag", cell). Each gesture first calls takeBack(), and does no more if
 * that returns true, which means that it has taken the game from an agent.
 */
export function listen(board, onMove, takeBack) {
  const on = (type, handler) => board.element.addEventListener(type, handler);
  const move = (kind, cell) => cell !== null && onMove(kind, cell);
  const isFlagging = () => $("flag-mode").ariaPressed === "true";
  let press = {}; // `isSpent` once it has had its one effect
  let tappedClue = null;

  $("flag-mode").addEventListener("click", () => ($("flag-mode").ariaPressed = !isFlagging()));
  on("pointerdown", (event) => {
    clearTimeout(press.timer);
    const cell = cellOf(event), isTouch = event.pointerType !== "mouse";
    press = { isTouch, isSpent: Boolean(takeBack()) };
    if (press.isSpent || event.button !== 0) return;
    press.timer = setTimeout(() => {
      press.isSpent = true;
      if (board.isClue(cell)) return;
      if (isTouch && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(15);
      move("flag", cell);
    }, LONG_PRESS);
  });
  for (const type of ["pointerup", "pointercancel", "pointerout"]) on(type, () => clearTimeout(press.timer));
  on("click", (event) => {
    const cell = cellOf(event), isClue = board.isClue(cell);
    // A finger cannot hover, so its first tap on a clue only shows what the clue counts.
    const isLooking = press.isTouch && isClue && cell !== tappedClue;
    if (!press.isSpent && !isLooking) move(isFlagging() && !isClue ? "flag" : "click", cell);
    if (press.isTouch) board.outline(cell);
    tappedClue = isClue ? cell : null;
    press = {};
  });
  on("contextmenu", (event) => {
    event.preventDefault();
    if (press.isTouch) return; // a long press raises this too, and flags by its timer
    clearTimeout(press.timer);
    if (!press.isSpent) move("flag", cellOf(event));
    press.isSpent = true; // Safari follows a Control-click with a click
  });

  on("pointerover", (event) => board.outline(cellOf(event)));
  on("pointerleave", (event) => event.pointerType === "mouse" && board.outline(null));
  on("focusin", (event) => {
    board.element.querySelector("[tabindex='0']").tabIndex = -1;
    event.target.tabIndex = 0;
    board.outline(cellOf(event));
  });
  on("focusout", () => {
    tappedClue = null;
    board.outline(null);
  });

  on("keydown", (event) => {
    if (hasModifier(event)) return;
    const kind = { enter: "click", " ": "click", f: "flag" }[event.key.toLowerCase()];
    if (event.key in ARROWS) focusBeside(board, cellOf(event), ARROWS[event.key]);
    else if (!kind) return;
    else if (!event.repeat && !takeBack()) move(kind, cellOf(event));
    event.preventDefault();
  });
}

/** `shortcuts` has a function for each letter. They work wherever a letter would not be typed. */
export function listenForShortcuts(shortcuts) {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("select, textarea, input:not([type=checkbox], [type=range])");
    if (!isTyping && !hasModifier(event) && !event.repeat) shortcuts[event.key?.toLowerCase()]?.();
  });
}

function focusBeside(board, cell, [down, right]) {
  const within = (value, size) => Math.min(Math.max(value, 0), size - 1);
  const row = within(Math.floor(cell / board.cols) + down, board.rows);
  board.cells[row * board.cols + within((cell % board.cols) + right, board.cols)].focus();
}
