// What all pages share: live regions, and a warning before an oversized upload is sent.

const SHORTEST_REST = 1000;

// While a job runs, the page is fetched again and its [data-live] parts are replaced.
// A part whose data-live has a value is left alone until that changes, and so keeps what is typed in it.
async function follow() {
  const address = document.querySelector(".masthead [aria-current]").href;
  let rest = SHORTEST_REST;
  while (document.querySelector("[data-busy]")) {
    await new Promise((resolve) => setTimeout(resolve, rest));
    if (document.hidden) continue;
    const began = performance.now();
    const answer = await fetch(address).catch(() => null); // the server may be restarting
    if (answer?.redirected) return location.assign(address);
    if (answer?.ok) update(new DOMParser().parseFromString(await answer.text(), "text/html"));
    rest = Math.max(SHORTEST_REST, 5 * (performance.now() - began));
  }
}

function update(fresh) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (part.dataset.live ? part.dataset.live === next.dataset.live : part.isEqualNode(next)) continue;
    const focused = [...part.querySelectorAll("a, button")].indexOf(document.activeElement);
    part.dataset.live = next.dataset.live;
    part.toggleAttribute("data-busy", next.hasAttribute("data-busy"));
    part.replaceChildren(...next.childNodes);
    part.querySelectorAll("a, button")[focused]?.focus({ preventScroll: true });
  }
}

function checkFiles({ target: input }) {
  const { mostFiles, mostBytes } = input.dataset;
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const isTooMuch = input.files.length > Number(mostFiles) || bytes > Number(mostBytes);
  input.setCustomValidity(isTooMuch ? `The limit is ${mostFiles} at once, with ${mostBytes / 2 ** 20} MB.` : "");
}

for (const input of document.querySelectorAll("[data-most-bytes]")) input.addEventListener("change", checkFiles);
if (document.querySelector("[data-busy]")) follow();
