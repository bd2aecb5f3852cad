// The ticked rows of the console's list, whose rows come and go as it refreshes.

{
  const list = document.getElementById("changelist");
  const across = list.querySelector("input.select-across");
  const boxes = () => [...list.querySelectorAll(".action-select")];
  const isAll = () => across.value === "1";
  let ticked = new Set();
  let lastClicked;

  // The page is drawn from `ticked`, since a row that changes its place is made anew.
  function draw() {
    const rows = boxes();
    for (const box of rows) box.checked = isAll() || ticked.has(box.value);
    const count = rows.filter((box) => box.checked).length;
    const isWholePage = count > 0 && count === rows.length;
    const toggle = document.getElementById("action-toggle");
    if (toggle) Object.assign(toggle, { checked: isWholePage, indeterminate: count > 0 && !isWholePage });
    list.dataset.selection = isAll() ? "all" : isWholePage ? "page" : "some";
    const counter = document.getElementById("ticked");
    const words = counter.dataset.words.replace("{ticked}", count).replace("{rows}", rows.length);
    if (counter.textContent !== words) counter.textContent = words;
  }

  function tick(chosen, checked) {
    for (const box of chosen) box.checked = checked;
    ticked = new Set(boxes().filter((box) => box.checked).map((box) => box.value));
    across.value = "0";
    draw();
  }

  function upTo(box) {
    const rows = boxes();
    const [from, to] = [lastClicked, box].map((each) => rows.indexOf(each)).sort((a, b) => a - b);
    return from < 0 ? [box] : rows.slice(from, to + 1);
  }

  function onClick(event) {
    const { target } = event;
    if (target.matches(".action-select")) {
      tick(event.shiftKey ? upTo(target) : [target], target.checked);
      lastClicked = target;
    } else if (target.matches("#action-toggle")) {
      tick(boxes(), target.checked);
    } else if (target.matches("#across a")) {
      event.preventDefault();
      if (isAll()) tick(boxes(), false);
      else across.value = "1";
      draw();
      list.querySelector(isAll() ? "#across .clear a" : "#action-toggle").focus();
    }
  }

  function rowsInUse() {
    const focused = list.querySelector("tbody tr:focus-within")?.id.replace("row-", "");
    return [...new Set([...ticked, focused])].filter(Boolean).join();
  }

  document.addEventListener("htmx:configRequest", (event) => {
    if (document.hidden) event.preventDefault();
    event.detail.parameters._keep = rowsInUse();
  });
  // An answer that is older than a tick may lack its row.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.requestConfig.parameters._keep !== rowsInUse()) detail.shouldSwap = false;
  });

  if (across) {
    list.addEventListener("click", onClick);
    document.addEventListener("htmx:oobAfterSwap", draw);
    addEventListener("pageshow", () => tick([], false));
    tick([], false);
  }
}
