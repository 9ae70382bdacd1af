// What a wrapper reads on each stored page. All of it is crawled text, and is only ever set as text.

const LONGEST_VALUE = 160;

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export class Preview {
  constructor(form, chooser, isList, onCorrect) {
    Object.assign(this, { form, chooser, isList, onCorrect, rows: {} });
    this.ready = new Promise((resolve) => (this.onShown = resolve));
    this.container = document.querySelector("#preview");
    this.verdict = document.querySelector("#verdict");
  }

  // A page's records by the last wrapper that could be learned, each a list of [field, text, start].
  records(key) {
    return (this.rows[key] ?? []).map(({ values }) => values);
  }

  // One induction at a time: labels added meanwhile go into the next one.
  async refresh(isLabelled) {
    this.wanted = { isLabelled };
    if (this.container.ariaBusy === "true") return;
    this.container.ariaBusy = "true";
    for (let asked; asked !== this.wanted; ) {
      asked = this.wanted;
      this.show(await this.ask(), asked.isLabelled);
      this.onShown();
    }
    this.container.ariaBusy = "false";
  }

  async ask() {
    const address = document.querySelector("[data-preview]").dataset.preview;
    const answer = fetch(address, { method: "POST", body: new FormData(this.form) });
    return answer.then((reply) => reply.json()).catch(() => ({ detail: "The server does not answer." }));
  }

  show({ detail, records = {}, remarks = [] }, isLabelled) {
    const options = [...this.chooser.options].filter((option) => option.value in records);
    const origin = options.length ? "This is the present wrapper. Your labels change only the fields that you label." : "Label a value to see records here.";
    this.verdict.className = `notice lines ${detail ? "bad" : ""}`;
    this.verdict.textContent = detail ?? [isLabelled ? "Learned from your labels. Saving makes it the portal's wrapper." : origin, ...remarks].join("\n");
    if (detail) return this.container.replaceChildren();
    this.rows = records;
    const worst = (option) => records[option.value].reduce((most, row) => Math.max(most, doubt(row)), 0);
    const sorted = options.toSorted((one, other) => worst(other) - worst(one) || one.selected - other.selected);
    this.container.replaceChildren(...sorted.map((option) => this.section(option)));
  }

  // The same columns for all pages.
  fields() {
    const named = ({ values, doubts }) => [...values.map(([field]) => field), ...Object.keys(doubts)];
    return [...new Set(Object.values(this.rows).flat().flatMap(named))];
  }

  section({ value: key, text }) {
    const rows = this.rows[key];
    const doubtful = rows.filter(doubt).length;
    const counts = [`${rows.length} record${rows.length === 1 ? "" : "s"}`, ...(doubtful ? [`${doubtful} to check`] : [])];
    const heading = element("h3", {}, [text, ...counts].join(" · "));
    const read = this.isList ? this.records(key) : [];
    const onclick = () => this.onCorrect(key, read);
    const button = element("button", { className: "small", onclick }, read.length ? "Correct these" : "Label this page");
    const doubtfulFirst = rows.toSorted((one, other) => doubt(other) - doubt(one));
    return element("section", {}, element("div", { className: "row" }, heading, button), table(doubtfulFirst, this.fields()));
  }
}

// A value that may be wrong counts for more than one that is missing.
function doubt({ values, doubts }) {
  const isWrong = values.some(([field]) => Object.hasOwn(doubts, field));
  return isWrong ? 2 : Math.min(Object.keys(doubts).length, 1);
}

function table(rows, fields) {
  const cell = ({ values, doubts }, field) => {
    const text = values.filter(([name]) => name === field).map(([, value]) => value).join(" | ");
    const shown = text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
    if (!Object.hasOwn(doubts, field)) return element("td", {}, shown);
    return element("td", { className: "doubtful" }, shown, element("small", {}, `The ${field} ${doubts[field]}.`));
  };
  const head = element("thead", {}, element("tr", {}, ...fields.map((field) => element("th", {}, field))));
  const body = rows.map((row) => element("tr", {}, ...fields.map((field) => cell(row, field))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, head, element("tbody", {}, ...body)));
}
