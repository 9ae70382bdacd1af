// Runs before a page's own scripts, and counts the work that they still wait for.
(() => {
  const LONGEST_TIMER = 2000;
  const timers = new Set(), workers = new Set();
  let requests = 0;
  const wrap = (owner, name, around) => {
    const original = owner[name];
    owner[name] = function (...given) { return around.call(this, original.bind(this ?? owner), ...given); };
  };

  wrap(window, "setTimeout", (start, action, delay = 0, ...rest) => {
    if (typeof action != "function" || delay > LONGEST_TIMER) return start(action, delay, ...rest);
    const id = start(() => { timers.delete(id); action(...rest); }, delay);
    timers.add(id);
    return id;
  });
  wrap(window, "clearTimeout", (clear, id) => { timers.delete(id); clear(id); });
  wrap(window, "fetch", (fetch, ...given) => { requests++; return fetch(...given).finally(() => requests--); });
  wrap(XMLHttpRequest.prototype, "send", function (send, ...given) {
    send(...given);
    if (this.readyState == XMLHttpRequest.DONE) return;
    requests++;
    this.addEventListener("loadend", () => requests--, { once: true });
  });
  wrap(Worker.prototype, "postMessage", function (post, ...given) {
    workers.add(this);
    this.addEventListener("message", () => workers.delete(this), { once: true });
    post(...given);
  });

  const hashOfText = (node, hash) => {
    if (node.nodeType == Node.TEXT_NODE) {
      for (const letter of node.data.trim()) hash = (hash * 31 + letter.charCodeAt(0)) | 0;
    } else if (!["script", "style", "noscript"].includes(node.localName)) {
      for (const child of [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])]) hash = hashOfText(child, hash);
    }
    return hash;
  };

  Object.defineProperty(window, Symbol.for("bingo.activity"), {
    value: () => [
      document.body ? hashOfText(document.body, 0) : 0,
      workers.size ? "working" : timers.size || requests || document.readyState != "complete" ? "waiting" : "idle",
    ],
  });
})();
