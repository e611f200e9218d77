// Shows how a live game stands: its mines, lives and goal, and what the last move came to.

import { $ } from "./page.js";

export function showGauges({ mines_left, lives, full_lives, goal, notice }) {
  $("mines-left").textContent = mines_left;
  Object.assign($("lives"), { textContent: lives, className: lives < full_lives ? "hurt" : "" });
  $("goal-name").textContent = goal.counts;
  $("goal-count").textContent = goal.needed === null ? goal.done : `${goal.done} of ${goal.needed}`;
  Object.assign($("goal-bar"), { hidden: goal.needed === null, max: goal.needed || 1, value: goal.done });
  showNotice(notice);
}

export function showNotice(notice) {
  $("notice").textContent = notice;
}
