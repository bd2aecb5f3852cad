// A form that changes something is sent once, however it is pressed. No form hides what it sends.

const DOUBLE_CLICK_MS = 500;
// A page is not told when its visitor stops the loading of the next one.
const GIVE_UP_MS = 10_000;

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if ((submitter?.getAttribute("formmethod") ?? form.getAttribute("method")) !== "post") return;
  if ([...form.elements].some((control) => control.ariaDisabled)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    holdUntilAnswered(form, submitter ?? form.querySelector("button"));
  }
}, { capture: true });

// Not `disabled`, which would drop the button's focus and its value.
async function holdUntilAnswered(form, button) {
  const wait = (time) => new Promise((done) => setTimeout(done, time));
  const answer = new Promise((done) => form.addEventListener("htmx:afterRequest", done, { once: true }));
  button.ariaDisabled = "true";
  await Promise.all([wait(DOUBLE_CLICK_MS), Promise.race([answer, wait(GIVE_UP_MS)])]);
  button.ariaDisabled = null;
}

// Signing in again in another tab replaces the token that this page's forms were given.
for (const sending of ["submit", "htmx:confirm"]) {
  document.addEventListener(sending, () => {
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    if (!token) return;
    for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = token;
  }, { capture: true });
}

// A fold that holds an invalid field is open, or the browser would refuse the form without a word.
document.addEventListener("invalid", ({ target }) => unfold(target), { capture: true });

// So is one that holds a value. Back and reload fill forms in without an event.
addEventListener("pageshow", () => setTimeout(() => {
  for (const control of document.querySelectorAll("details :is(input, select, textarea)")) {
    if (differsFromServer(control)) unfold(control);
  }
}));

function unfold(control) {
  for (let fold = control.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

function differsFromServer(control) {
  if (control.options) return control.selectedIndex !== (control.querySelector("[selected]")?.index ?? 0);
  if (["checkbox", "radio"].includes(control.type)) return control.checked !== control.defaultChecked;
  return control.value !== control.defaultValue || control.validity.badInput;
}
