// The cards that a bare address opens on.

import { linkTo } from "./address.js";
import { colourOf } from "./board.js";
import { $, request } from "./page.js";

const KINDS = { "-1": "covered", "-2": "flagged", "-3": "hit", "-4": "warned" };

const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

export class Gallery {
  #filling;

  show() {
    return (this.#filling ??= this.#fill());
  }

  async #fill() {
    const { cards } = (await request("gallery")) ?? {};
    if (!cards) return (this.#filling = null);
    // A search may have many finds, so a picture is played only once it is near the screen.
    const nearing = new IntersectionObserver((entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearing.unobserve(target);
        drawPicture(target);
      }
    }, { rootMargin: "300px" });
    cards.forEach(({ title, different, use, caption, settings, is_featured }, number) => {
      const picture = element("div", { className: "picture", ariaHidden: true });
      picture.dataset.card = number;
      const words = [element("h3", {}, title), element("small", {}, caption), element("p", {}, different), element("p", { className: "how" }, use)];
      $(is_featured ? "featured" : "offered").append(element("a", { className: "card", href: linkTo(settings) }, picture, ...words));
      nearing.observe(picture);
    });
    $("offered-title").hidden = !$("offered").children.length;
  }
}

async function drawPicture(picture) {
  const drawn = await request(`gallery/${picture.dataset.card}`);
  if (!drawn) return;
  const { cols, cells, texts, hexagonal, checkered } = drawn;
  picture.classList.toggle("six-sided", hexagonal);
  const tiles = cells.map((value, index) => {
    const text = value === -4 ? "!" : texts[index] ?? "";
    const className = `${KINDS[value] ?? colourOf(text)}${text.length > 2 ? " wordy" : ""}`;
    const tile = element("i", { className }, text);
    tile.classList.toggle("other-colour", checkered && (Math.floor(index / cols) + (index % cols)) % 2 === 1);
    return tile;
  });
  for (let first = 0; first < tiles.length; first += cols) picture.append(element("div", {}, ...tiles.slice(first, first + cols)));
}
