// Says so when a request from within the page fails, until that request works or it is dismissed.

{
  const words = document.currentScript.dataset;
  const notice = Object.assign(document.createElement("div"), { id: "trouble", role: "alert" });
  const close = Object.assign(document.createElement("button"), { textContent: words.close });
  let sender;

  const dismiss = () => notice.remove();
  const tell = (text) => (event) => {
    sender = event.detail.elt;
    if (notice.isConnected && notice.firstChild.data === text) return;
    notice.replaceChildren(text, close);
    document.body.append(notice);
  };

  close.addEventListener("click", dismiss);
  document.addEventListener("htmx:sendError", tell(words.unreachable));
  document.addEventListener("htmx:timeout", tell(words.unreachable));
  document.addEventListener("htmx:responseError", tell(words.failed));
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.elt === sender && detail.xhr.status < 400) dismiss();
  });
}
