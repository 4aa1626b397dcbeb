// The search box, and the tags that it offers.

import { ask, byId, make } from "./parts.js";

export function setUpCompletion({ picked, typed, erased }) {
  const input = byId("word");
  const list = byId("offers");
  let words = [];
  let active = -1;

  function show(offered, place = -1) {
    [words, active] = [offered, place];
    const options = words.map(({ text, photos }, index) => make(
      "li",
      { id: `offer-${index}`, role: "option", "aria-selected": index === active, onclick: () => take(text) },
      make("span", {}, text),
      make("small", {}, photos ? `keyword of ${photos.toLocaleString()}` : ""),
    ));
    list.replaceChildren(...options);
    list.hidden = !words.length;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `offer-${active}`);
  }

  function take(word) {
    input.value = "";
    show([]);
    picked(word);
  }

  input.oninput = async () => {
    const text = input.value;
    show(words);
    const answer = await ask("complete", { text }).catch(() => ({ words: [] }));
    if (input.value === text && document.activeElement === input) show(answer.words);
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && words.length) {
      event.preventDefault();
      show(words, (Math.max(active, step < 0 ? 0 : -1) + step + words.length) % words.length);
    } else if (event.key === "Escape") show([]);
    else if (event.key === "Backspace" && !input.value && !event.repeat) erased();
  };
  input.onblur = () => show([]);
  list.onmousedown = (event) => event.preventDefault(); // or the box would close the list first
  byId("ask").onsubmit = async (event) => {
    event.preventDefault();
    if (active >= 0) return take(words[active].text);
    const text = input.value;
    input.value = "";
    show([]);
    if (text.trim() && !(await typed(text))) input.value ||= text;
  };
}
