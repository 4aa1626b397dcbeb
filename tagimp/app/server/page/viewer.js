// One photo, large: why it matched, its tags, and on demand its boxes and a sentence.

import { focusCard } from "./grid.js";
import { ask, bars, byId, HUES, make, pictureUrl } from "./parts.js";

const viewer = byId("viewer");
const large = byId("large");
let shown;

large.onload = () => viewer.style.setProperty("--ratio", large.naturalWidth / large.naturalHeight);
byId("close").onclick = () => viewer.close();
viewer.onclick = (event) => {
  if (event.target === viewer) viewer.close(); // its backdrop
};

export function showPhoto(photos, place, actions) {
  const photo = (shown = photos[place]);
  const leaving = (action) => (value) => {
    viewer.close();
    action(value);
  };
  large.src = pictureUrl(photo.picture, "large");
  large.alt = photo.captions[0] ?? photo.image;
  byId("name").textContent = photo.image.split("/").pop();
  byId("facts").textContent = `${photo.taken.slice(0, 16).replace("T", " ")}\n${photo.path}`;
  byId("answer").textContent = "";
  showBoxes([]);
  byId("details").replaceChildren(...details(photo, actions.hueOf, leaving(actions.picked)));
  byId("similar").onclick = () => leaving(actions.similar)(photo);
  byId("describe").onclick = () => onDemand("describe", ({ caption }) => caption);
  byId("locate").onclick = () => {
    if (byId("boxes").children.length) return showBoxes([]);
    onDemand("locate", ({ boxes }) => (showBoxes(boxes), boxes.length ? "" : "Nothing was found."));
  };
  viewer.onkeydown = (event) => {
    const next = place + { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!photos[next] || event.altKey) return;
    showPhoto(photos, next, actions);
    byId("close").focus();
  };
  viewer.onclose = () => document.activeElement.closest("#grid") && focusCard(place);
  if (!viewer.open) viewer.showModal();
}

function details(photo, hueOf, pick) {
  const section = (title, items, content) => (items?.length ? [make("h3", {}, title), ...content(items)] : []);
  const reason = ({ term, score, source }, place) =>
    [source === "likeness" ? "likeness" : `${term} · ${source}`, score, place % HUES];
  return [
    ...section("Why it matched", photo.why, (why) => [bars(why.map(reason), hueOf)]),
    ...section("Captions", photo.captions, (texts) => texts.map((text) => make("p", {}, text))),
    ...section("Its keywords", photo.keywords, (pairs) => [bars(pairs, hueOf, pick)]),
    ...section("From its pixels", photo.shows, (pairs) => [bars(pairs, hueOf, pick)]),
  ];
}

async function onDemand(job, show) {
  const photo = shown;
  byId("answer").textContent = "Looking…";
  try {
    const answer = await ask(`${job}/${photo.picture}`);
    if (photo === shown) byId("answer").textContent = show(answer);
  } catch (error) {
    if (photo === shown) byId("answer").textContent = error.message;
  }
}

/** Each box's `shares` are its left, top, width and height, as shares of the picture's. */
function showBoxes(boxes) {
  const tags = [...new Set(boxes.map((box) => box.tag))];
  byId("locate").setAttribute("aria-pressed", boxes.length > 0);
  byId("boxes").replaceChildren(...boxes.map(({ tag, shares }) => {
    const box = make("div", { class: "box", "data-hue": tags.indexOf(tag) % HUES }, make("span", {}, tag));
    ["left", "top", "width", "height"].forEach((side, at) => (box.style[side] = `${100 * shares[at]}%`));
    return box;
  }));
}
