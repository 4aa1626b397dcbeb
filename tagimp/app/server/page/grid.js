// The thumbnails. A photo keeps its element, so that it glides to its new place.

import { bars, byId, make, pictureUrl } from "./parts.js";

const BARS = 3;
const grid = byId("grid");
const still = matchMedia("(prefers-reduced-motion: reduce)");
let cards = new Map();

export function showGrid(photos, actions) {
  const before = new Map([...cards.values()].map((card) => [card, card.getBoundingClientRect()]));
  const focused = document.activeElement;
  cards = new Map(photos.map((photo, place) => {
    const key = `${photo.picture} ${photo.path}`;
    return [key, filled(cards.get(key) ?? newCard(photo), photo, place, actions)];
  }));
  grid.replaceChildren(...cards.values());
  if (grid.contains(focused)) focused.focus();
  if (still.matches) return;
  for (const card of cards.values()) card.getAnimations().forEach((old) => old.cancel());
  const moves = [...cards.values()].map((card) => [card, before.get(card), card.getBoundingClientRect()]);
  for (const [card, from, to] of moves) {
    const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0 };
    card.animate([{ ...start, offset: 0 }], { duration: 280, easing: "ease-out" });
  }
}

export const focusCard = (place) => grid.children[place]?.querySelector(".open").focus();

function newCard(photo) {
  const image = make("img", { loading: "lazy", src: pictureUrl(photo.picture), alt: photo.image });
  return make(
    "li", { class: "card" },
    make("button", { type: "button", class: "open", title: photo.image }, image),
    make("p", { class: "score", title: "Score" }),
    make("button", { type: "button", class: "like" }, "More like this"),
    make("ul", { class: "bars" }),
  );
}

function filled(card, photo, place, { opened, similar, hueOf }) {
  card.querySelector(".open").onclick = () => opened(place);
  card.querySelector(".like").onclick = () => similar(photo);
  card.querySelector(".score").textContent = photo.score?.toFixed(2) ?? "";
  const tags = photo.keywords.length ? photo.keywords : photo.shows;
  const unasked = ([tag]) => hueOf(tag) === undefined;
  const shown = tags.toSorted((a, b) => unasked(a) - unasked(b)).slice(0, BARS);
  card.querySelector(".bars").replaceWith(bars(tags.filter((tag) => shown.includes(tag)), hueOf));
  return card;
}

grid.onkeydown = (event) => {
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  focusCard([...grid.children].indexOf(event.target.closest(".card")) + step);
};
