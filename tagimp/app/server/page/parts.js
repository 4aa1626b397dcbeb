// What the page's modules share.

export const HUES = 6;
export const byId = (id) => document.getElementById(id);
export const pictureUrl = (picture, size = "small") =>
  `pictures/${encodeURIComponent(picture)}?size=${size}`;

/** An element. Strings among the children become text, never markup. */
export function make(name, attributes = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[key] = value;
    else if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children);
  return element;
}

/** The server's answer. Its refusal is thrown, with its own words. */
export async function ask(path, parameters = {}, options = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, options).catch(() => {
    throw new Error("the server does not answer; is tagimp serve still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  throw new Error(answer.detail?.[0]?.msg ?? answer.detail ?? response.statusText);
}

/** Importance bars for pairs of tag and value. With `pick`, each tag is a button. */
export function bars(pairs, hueOf, pick) {
  const rows = pairs.map(([tag, value, hue = hueOf(tag)]) => {
    const label = pick
      ? make("button", { type: "button", title: `Add ${tag} to the query`, onclick: () => pick(tag) }, tag)
      : make("span", { title: tag }, tag);
    const fill = make("i");
    fill.style.setProperty("--to", `${100 * value}%`);
    return make("li", { class: "bar", "data-hue": hue }, label, fill, make("span", {}, value.toFixed(2)));
  });
  return make("ul", { class: "bars" }, ...rows);
}
