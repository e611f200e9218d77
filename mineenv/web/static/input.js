// Turns mouse, touch and keyboard on the board into onMove("click" | "flag", cell).

const LONG_PRESS = 380; // milliseconds
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -999], End: [0, 999] };

const cellOf = (event) => (event.target.dataset.cell === undefined ? null : Number(event.target.dataset.cell));

export function listen(board, onMove) {
  const on = (type, handler) => board.element.addEventListener(type, handler);
  const move = (kind, event) => cellOf(event) !== null && onMove(kind, cellOf(event));
  let press = {};

  on("pointerdown", (event) => {
    clearTimeout(press.timer);
    press = { isTouch: event.pointerType !== "mouse" };
    if (!press.isTouch || !event.target.matches(".hidden, .flag")) return;
    press.timer = setTimeout(() => {
      press.hasFlagged = true;
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(15);
      move("flag", event);
    }, LONG_PRESS);
  });
  for (const type of ["pointerup", "pointercancel", "pointerleave"]) on(type, () => clearTimeout(press.timer));
  on("click", (event) => {
    if (!press.hasFlagged) move("click", event);
    press = {};
  });
  on("contextmenu", (event) => {
    event.preventDefault();
    if (!press.isTouch) move("flag", event); // a long press raises this too, and has flagged already
  });

  on("pointerover", (event) => board.outline(cellOf(event)));
  on("pointerleave", (event) => event.pointerType === "mouse" && board.outline(null));
  on("focusin", (event) => {
    board.element.querySelector("[tabindex='0']").tabIndex = -1;
    event.target.tabIndex = 0;
    board.outline(cellOf(event));
  });
  on("focusout", () => board.outline(null));

  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) focusBeside(board, cellOf(event), ARROWS[event.key]);
    else if (event.key === "Enter" || event.key === " ") move("click", event);
    else if (event.key.toLowerCase() === "f") move("flag", event);
    else return;
    event.preventDefault();
  });
}

function focusBeside(board, cell, step) {
  const [down, right] = board.isTurned ? step.toReversed() : step;
  const within = (value, size) => Math.min(Math.max(value, 0), size - 1);
  const row = within(Math.floor(cell / board.cols) + down, board.rows);
  board.cells[row * board.cols + within((cell % board.cols) + right, board.cols)].focus();
}
