// The query's terms, each with a slider for its weight.

import { byId, HUES, make, pictureUrl } from "./parts.js";

const REACH = 3;

/** The terms in the query language. */
export function written(terms) {
  const write = ({ text, weight, is_photo }) => {
    const word = /^[\p{L}\p{N} ]+$/u.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
    return `${is_photo ? "@" : ""}${word}${weight === 1 ? "" : `:${weight}`}`;
  };
  return terms.map(write).join(", ");
}

export function showChips(terms, { moved, removed }) {
  byId("chips").replaceChildren(...terms.map((term, place) => chip(term, place, moved, removed)));
}

function chip(term, place, moved, removed) {
  const name = term.is_photo ? "this photo" : term.text;
  const reach = Math.max(REACH, Math.ceil(Math.abs(term.weight)));
  const slider = make("input", {
    type: "range", min: -reach, max: reach, step: 0.25, value: term.weight,
    "aria-label": `Weight of ${name}`,
  });
  const number = make("output", { "aria-hidden": true });
  const face = term.is_photo ? [make("img", { src: pictureUrl(term.text), alt: "" })] : [];
  const item = make(
    "li", { class: "chip", "data-hue": place % HUES },
    ...face, make("b", {}, term.is_photo ? "like this" : name), slider, number,
    make("button", { type: "button", "aria-label": `Remove ${name}`, onclick: () => removed(term) }, "×"),
  );
  const paint = () => {
    const at = 50 + (50 * term.weight) / reach;
    slider.style.setProperty("--from", `${Math.min(at, 50)}%`);
    slider.style.setProperty("--to", `${Math.max(at, 50)}%`);
    number.value = String(term.weight).replace("-", "−");
    item.classList.toggle("against", term.weight < 0);
  };
  slider.oninput = () => {
    term.weight = slider.valueAsNumber;
    paint();
    moved();
  };
  slider.onkeydown = (event) => {
    if (["Delete", "Backspace"].includes(event.key)) removed(term);
  };
  paint();
  return item;
}
