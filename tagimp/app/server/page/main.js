// The page's state: the terms and the filters, which the address always holds.

import { showChips, written } from "./chips.js";
import { setUpCompletion } from "./completion.js";
import { showGrid } from "./grid.js";
import { ask, byId, HUES, make } from "./parts.js";
import { showPhoto } from "./viewer.js";

const PAGE = 60;
const MOST = 1000;
const filters = byId("filters");
let terms = [];
let photos = [];
let count = PAGE;
let total = 0;
let searching = false;
let addressTimer;

const same = (a, b) => a.toLowerCase() === b.toLowerCase();
const complain = (error) => void (byId("problem").textContent = error.message);
const actions = {
  picked: (text) => add([{ text, weight: 1, is_photo: false }]),
  similar: (photo) => setTerms([{ text: photo.picture, weight: 1, is_photo: true }]),
  opened: (place) => showPhoto(photos, place, actions),
  hueOf(tag) {
    const place = terms.findIndex((term) => same(term.text, tag));
    return place < 0 ? undefined : place % HUES;
  },
};

function parameters() {
  const given = [["q", written(terms)], ...new FormData(filters)];
  return Object.fromEntries(given.filter(([, value]) => value.trim()));
}

const address = () => `?${new URLSearchParams(parameters())}`.replace(/\?$/, "./");

/** One request at a time: while a slider moves, only its latest place is asked for. */
async function search() {
  if (searching) return;
  searching = true;
  byId("grid").ariaBusy = true;
  const wanted = () => ({ ...parameters(), k: count, ...(terms.some((t) => t.weight) || { q: "" }) });
  let asked;
  do {
    asked = wanted();
    await ask("search", asked).then((answer) => show(answer, asked), complain);
  } while (JSON.stringify(asked) !== JSON.stringify(wanted()));
  byId("grid").ariaBusy = false;
  searching = false;
}

function show({ results, notices }, asked) {
  photos = results;
  showGrid(photos, actions);
  const which = `${asked.q ? "best" : "latest"} ${photos.length} of ${total.toLocaleString()}`;
  const summary = photos.length ? `The ${which} photos` : "No photo fits";
  byId("status").textContent = [summary, ...notices].join(" · ");
  byId("problem").textContent = "";
  byId("more").hidden = photos.length < count || count >= MOST;
}

function showTerms() {
  showChips(terms, {
    moved() {
      clearTimeout(addressTimer); // browsers limit how often the address may change
      addressTimer = setTimeout(() => history.replaceState(null, "", address()), 150);
      search();
    },
    removed: (gone) => setTerms(terms.filter((term) => term !== gone)),
  });
  byId("starters").hidden = terms.length > 0;
  byId("word").placeholder = terms.length ? "Add another tag" : "What should the photo be about?";
  document.title = [...terms.filter((t) => !t.is_photo).map((t) => t.text), "tagimp"].join(" · ");
  count = PAGE;
  search();
}

function setTerms(changed) {
  terms = changed;
  history.pushState(null, "", address());
  showTerms();
  byId("word").focus();
  scrollTo(0, 0);
}

function add(added) {
  setTerms([...terms.filter((old) => !added.some((term) => same(term.text, old.text))), ...added]);
}

async function readAddress() {
  const given = new URLSearchParams(location.search);
  for (const field of filters.querySelectorAll("input")) {
    if (field.type === "checkbox") field.checked = given.has(field.name);
    else field.value = given.get(field.name) ?? "";
    if (given.has(field.name)) showFilters(true);
  }
  terms = given.get("q") ? (await ask("terms", { q: given.get("q") })).terms : [];
  showTerms();
}

function showFilters(open) {
  filters.hidden = !open;
  byId("refine").ariaExpanded = open;
}

async function searchBy(file) {
  if (!file) return;
  byId("status").textContent = `Looking at ${file.name}…`;
  try {
    const { picture } = await ask("examples", {}, { method: "POST", body: file });
    add([{ text: picture, weight: 1, is_photo: true }]);
  } catch (error) {
    byId("status").textContent = "";
    complain(error);
  }
}

setUpCompletion({
  picked: actions.picked,
  typed: (q) => ask("terms", { q }).then((answer) => (add(answer.terms), true), complain),
  erased: () => terms.length && setTerms(terms.slice(0, -1)),
});
filters.onchange = () => {
  history.pushState(null, "", address());
  search();
};
byId("refine").onclick = () => showFilters(filters.hidden);
byId("more").onclick = () => {
  count = Math.min(count + PAGE, MOST);
  search();
};
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => searchBy(target.files[0]).then(() => (target.value = ""));
document.onpaste = (event) => searchBy(event.clipboardData.files[0]);
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").hidden = false;
};
byId("drop").ondragleave = () => (byId("drop").hidden = true);
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  byId("drop").hidden = true;
  searchBy(event.dataTransfer.files[0]);
};
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input:not([type=range])")) return;
  event.preventDefault();
  byId("word").focus();
};
onpopstate = () => readAddress().catch(complain);

try {
  const about = await ask("about");
  total = about.photos;
  const starter = (tag) => make("button", { type: "button", onclick: () => actions.picked(tag) }, tag);
  byId("starters").append(...about.starters.map(starter));
  byId("folders").append(...about.folders.map((value) => make("option", { value })));
  for (const job of about.jobs) byId(job).hidden = false;
  await readAddress();
} catch (error) {
  complain(error);
}
