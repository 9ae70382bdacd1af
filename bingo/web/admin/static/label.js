// Labelling by clicks. A title begins a record, and any other value joins the record that lies nearest.

import { Preview, element } from "./preview.js";
import { StoredPage } from "./stored-page.js";

const $ = (selector) => document.querySelector(selector);
const [frame, chooser, form] = [$("iframe"), $("#page"), $("#save").form];
const draft = `labels ${form.action}`;
const pages = [...chooser.options].map((option) => option.value);

// For each page its records, each a list of {field, text, at} that begins with its title.
const kept = JSON.parse(sessionStorage.getItem(draft) ?? "{}");
const labels = Object.fromEntries(pages.map((key) => [key, kept[key] ?? []]));
const records = () => labels[chooser.value];
const chosenField = () => $("#fields :checked").value;
const preview = new Preview(form, chooser, correct);
let page = null;

function pick({ text, link, at }) {
  const field = chosenField();
  const value = { field, text: field === "url" ? link : text, at };
  const isKnown = records().flat().some((each) => ["field", "text", "at"].every((key) => each[key] === value[key]));
  if (!value.text) return advise("This is no link. Click the link that leads to the record.");
  if (field !== "title" && !records().length) return advise("Label a title first: it begins a record.");
  if (isKnown) return advise("");
  if (field === "title") records().push(link ? [value, { field: "url", text: link, at }] : [value]);
  else join(nearest(at), value);
  records().sort((one, other) => one[0].at - other[0].at);
  changed();
}

// Where the markup does not tell, a value belongs to the last title before it.
function nearest(at) {
  const rank = ([title]) => page.kinship(title.at, at) + (title.at <= at ? 0.5 + title.at / 1e7 : 0);
  return records().reduce((best, each) => (rank(each) > rank(best) ? each : best));
}

// A record has one link. Any other field that is labelled twice is a list.
function join(record, value) {
  const link = value.field === "url" && record.find((each) => each.field === "url");
  if (link) Object.assign(link, value);
  else record.push(value);
}

function drop(record, value) {
  if (value === record[0]) records().splice(records().indexOf(record), 1);
  else record.splice(record.indexOf(value), 1);
  changed();
  $("#clear").focus();
}

function widen(value) {
  const { text, at } = page.wider(value) ?? value;
  Object.assign(value, { text, at });
  changed();
}

// Use the wrapper's records as the page's labels, for the user to correct.
async function correct(key, read) {
  chooser.value = key;
  await load();
  let from = 0;
  labels[key] = read.map((pairs) => {
    const titleFirst = pairs.toSorted(([one], [other]) => (other === "title") - (one === "title"));
    const at = Math.max(page.find(titleFirst[0][1], from), from);
    from = at + 1;
    return titleFirst.map(([field, text], number) => ({ field, text, at: number ? page.find(text, at) : at }));
  });
  changed();
  chooser.focus();
}

function changed() {
  draw();
  send();
}

function send() {
  const pairs = (list) => list.map((record) => record.map(({ field, text }) => [field, text]));
  form.elements.labels.value = JSON.stringify(Object.fromEntries(pages.map((key) => [key, pairs(labels[key])])));
  sessionStorage.setItem(draft, JSON.stringify(labels));
  $("#save").disabled = !Object.values(labels).flat().length;
  preview.refresh(!$("#save").disabled);
}

function draw() {
  const controls = () => [...$("#labels").querySelectorAll("input, button")];
  const focused = controls().indexOf(document.activeElement);
  advise("");
  for (const { field } of Object.values(labels).flat(2)) offer(field);
  page?.highlight(records().flat());
  $("#labels").replaceChildren(...records().map((record) => element("li", {}, ...record.map((v) => row(record, v)))));
  controls()[focused]?.focus();
}

function row(record, value) {
  const edited = ({ target }) => ((value.text = target.value), send());
  const button = (text, ariaLabel, onclick) => element("button", { className: "small", ariaLabel, onclick }, text);
  return element(
    "div",
    {},
    element("label", {}, value.field, element("input", { type: "text", value: value.text, onchange: edited })),
    value.field === "url" ? "" : button("Wider", `Wider: more text for this ${value.field}`, () => widen(value)),
    button("×", `Remove this ${value === record[0] ? "record" : value.field}`, () => drop(record, value)),
  );
}

function offer(field) {
  const known = [...$("#fields").elements].find((input) => input.value === field);
  const input = known ?? element("input", { type: "radio", name: "field", value: field });
  if (!known) $("#fields").append(element("label", {}, input, field));
  return input;
}

function advise(text) {
  Object.assign($("#advice"), { textContent: text, hidden: !text });
}

function load() {
  return new Promise((resolve) => {
    frame.onload = () => {
      page = frame.contentDocument && new StoredPage(frame.contentDocument, pick, () => chosenField() === "snippet");
      draw();
      if (!page) advise("This page cannot be shown. Reload, or choose another.");
      resolve();
    };
    frame.contentWindow.location.replace(chooser.selectedOptions[0].dataset.address);
  });
}

$("#new-field").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = $("#field").value.trim().toLowerCase().replace(/\s+/g, "_");
  if (name) offer(name).checked = true;
  event.target.reset();
});
$("#clear").addEventListener("click", () => ((labels[chooser.value] = []), changed()));
chooser.addEventListener("change", load);

["title", "url", "snippet"].forEach(offer);
offer("title").checked = true;
chooser.value = pages.find((key) => labels[key].length) ?? pages.at(-1);
load();
send();
