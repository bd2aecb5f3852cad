// A form that changes something is sent once, however it is pressed.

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
