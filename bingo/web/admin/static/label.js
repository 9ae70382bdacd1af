// Labelling by clicks. A title begins a record, and any other value joins the record that lies nearest.

import { Preview, element } from "./preview.js";
import { StoredPage } from "./stored-page.js";

const $ = (selector) => document.querySelector(selector);
const [frame, chooser, form] = [$("iframe"), $("#page"), $("#save").form];
const isList = $("#labelling").dataset.kind === "results"; // or else each page is one record
const draft = `labels ${form.action}`;
const pages = [...chooser.options].map((option) => option.value);

// For each page its records, each a list of {field, text, at} that begins with its title. A value has an
// `origin` unless it was clicked: "read" from the wrapper to be corrected, or "borrowed" to name a record.
const kept = JSON.parse(sessionStorage.getItem(draft) ?? "{}");
const labels = Object.fromEntries(pages.map((key) => [key, kept[key] ?? []]));
const records = () => labels[chooser.value];
const chosenField = () => $("#fields :checked")?.value;
const preview = new Preview(form, chooser, isList, correct);
let page = null;

async function pick({ text, link, at }) {
  const [field, adds] = [chosenField(), $("#several").checked];
  const value = { field, text: field === "url" ? link : text, at };
  const isKnown = records().flat().some((each) => ["field", "text", "at"].every((key) => each[key] === value[key]));
  if (!field) return advise("Add a field first, and then click its value.");
  if (!value.text) return advise("This is no link. Click the link that leads to the record.");
  if (isKnown) return advise("");
  if (isList && field === "title") begin(link ? [value, { field: "url", text: link, at }] : [value]);
  else {
    await preview.ready;
    const record = isList ? nearest([...records(), ...unlabelled()], at) : (records()[0] ?? []);
    if (!record) return advise("Label a title first: it begins a record.");
    if (!records().includes(record)) records().push(record);
    put(record, value, adds);
  }
  records().sort((one, other) => one[0].at - other[0].at);
  changed();
}

// A title replaces the one that the wrapper has read in the same record.
function begin([title, link]) {
  const record = nearest(records(), title.at);
  const kinship = (at) => page.kinship(record[0].at, at);
  const others = records().filter((each) => each !== record);
  const isInside = () => others.length && others.every(([other]) => kinship(other.at) < kinship(title.at));
  if (!record?.[0].origin || !(record[0].text === title.text || isInside())) return records().push(link ? [title, link] : [title]);
  record[0] = title;
  if (link) put(record, link);
}

// A value replaces the field's earlier ones, unless it is to make a list with them.
function put(record, value, adds = false) {
  const others = record.filter(({ field }) => field !== value.field || (adds && field !== "url"));
  record.splice(0, record.length, ...others, value);
}

// Where the markup does not tell, a value belongs to the last title before it.
function nearest(candidates, at) {
  const rank = ([title]) => page.kinship(title.at, at) + (title.at <= at ? 0.5 + title.at / 1e7 : 0);
  return candidates.reduce((best, each) => (rank(each) > rank(best) ? each : best), candidates[0]);
}

// The wrapper's other records on this page, so that their titles need no clicks.
function unlabelled() {
  const heads = preview.records(chooser.value).map((values) => values.filter(([field]) => ["title", "url"].includes(field)));
  const isLabelled = ([title]) => records().some(([own]) => page.overlap(own.at, title.at));
  return heads.map((values) => located(values, "borrowed")).filter((record) => record.length && !isLabelled(record));
}

function located(values, origin) {
  const titleFirst = values.toSorted(([one], [other]) => (other === "title") - (one === "title"));
  return titleFirst.map(([field, text, start]) => ({ field, text, at: page.find(text, start), origin }));
}

function drop(record, value) {
  record.splice(record.indexOf(value), isList && value === record[0] ? record.length : 1);
  if (record.every(({ origin }) => origin === "borrowed")) records().splice(records().indexOf(record), 1);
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
  if (read.length) labels[key] = read.map((values) => located(values, "read"));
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
  form.elements.sparse.value = pages.filter((key) => labels[key].some(([title]) => title.origin === "borrowed")).join(" ");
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
    button("×", `Remove this ${isList && value === record[0] ? "record" : value.field}`, () => drop(record, value)),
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
form.addEventListener("change", send);

if (isList) ["title", "url", "snippet"].map(offer)[0].checked = true;
for (const box of form.querySelectorAll("[name=drop]")) offer(box.value);
chooser.value = pages.find((key) => labels[key].length) ?? pages.at(-1);
load();
send();
