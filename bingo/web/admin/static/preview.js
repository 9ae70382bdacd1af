// What a wrapper reads on each stored page. All of it is crawled text, and is only ever set as text.

const LONGEST_VALUE = 160;

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export class Preview {
  constructor(form, chooser, onCorrect) {
    Object.assign(this, { form, chooser, onCorrect });
    this.container = document.querySelector("#preview");
    this.verdict = document.querySelector("#verdict");
  }

  // One induction at a time: labels added meanwhile go into the next one.
  async refresh(isLabelled) {
    this.wanted = { isLabelled };
    if (this.container.ariaBusy === "true") return;
    this.container.ariaBusy = "true";
    for (let asked; asked !== this.wanted; ) {
      asked = this.wanted;
      this.show(await this.ask(), asked.isLabelled);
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
    const origin = options.length ? "This is the present wrapper. Your labels will make a new one." : "Label a result to see records here.";
    this.verdict.className = `notice lines ${detail ? "bad" : ""}`;
    this.verdict.textContent = detail ?? [isLabelled ? "Learned from your labels. Saving makes it the portal's wrapper." : origin, ...remarks].join("\n");
    if (detail) return this.container.replaceChildren();
    const isShown = (option) => option.selected;
    const othersFirst = options.toSorted((one, other) => isShown(one) - isShown(other));
    this.container.replaceChildren(...othersFirst.map((option) => this.section(option, records[option.value])));
  }

  section(option, records) {
    const heading = element("h3", {}, `${option.text} · ${records.length} record${records.length === 1 ? "" : "s"}`);
    const onclick = () => this.onCorrect(option.value, records);
    const button = element("button", { className: "small", onclick }, records.length ? "Correct these" : "Label this page");
    return element("section", {}, element("div", { className: "row" }, heading, button), table(records));
  }
}

function table(records) {
  const fields = [...new Set(records.flat().map(([field]) => field))];
  const cell = (record, field) => {
    const text = record.filter(([name]) => name === field).map(([, value]) => value).join(" | ");
    return element("td", {}, text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text);
  };
  const head = element("thead", {}, element("tr", {}, ...fields.map((field) => element("th", {}, field))));
  const rows = records.map((record) => element("tr", {}, ...fields.map((field) => cell(record, field))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, head, element("tbody", {}, ...rows)));
}
