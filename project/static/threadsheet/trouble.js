// Says so when a request from within the page fails, until that request works or it is dismissed.

{
  const words = document.currentScript.dataset;
  const notice = Object.assign(document.createElement("div"), { id: "trouble", role: "alert" });
  const close = Object.assign(document.createElement("button"), { textContent: words.close });
  const failing = new Set();

  const tell = (text) => ({ detail }) => {
    // A watcher, which is hidden, fails again every few seconds. That is no news.
    if (detail.elt.hidden && failing.has(detail.elt)) return;
    failing.add(detail.elt);
    notice.replaceChildren(text, close);
    document.body.append(notice);
  };

  close.addEventListener("click", () => notice.remove());
  document.addEventListener("htmx:sendError", tell(words.unreachable));
  document.addEventListener("htmx:timeout", tell(words.unreachable));
  document.addEventListener("htmx:responseError", tell(words.failed));
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.status < 400 && failing.delete(detail.elt)) notice.remove();
  });
}
