"use strict";
// The page is whole without this script, which adds only filtering and opening.
const form = document.getElementById("filter");
const fields = form.elements;
const profiles = [...document.querySelectorAll(".profile")].map((element) => ({
  element,
  wasOpen: element.open,
  checks: [...element.querySelectorAll(".check")].map((check) => ({
    element: check,
    text: [...check.querySelectorAll("summary > *, dd:not(:last-child), pre")].map((part) => part.textContent).join(" ").toLowerCase(),
  })),
}));

function filter() {
  const words = fields.words.value.toLowerCase().split(/\s+/).filter(Boolean);
  const active = words.length > 0 || [fields.status, fields.profile, fields.subject].some((field) => field.value);
  const allows = (name, element) => !fields[name].value || fields[name].value === element.dataset[name];
  let shown = 0;
  let total = 0;
  for (const profile of profiles) {
    for (const { element, text } of profile.checks) {
      element.hidden = !(allows("profile", profile.element) && allows("status", element) &&
        allows("subject", element) && words.every((word) => text.includes(word)));
    }
    const matches = profile.checks.filter((check) => !check.element.hidden).length;
    profile.element.hidden = matches === 0;
    profile.element.open = active || profile.wasOpen;
    shown += matches;
    total += profile.checks.length;
  }
  fields.shown.value = shown ? `${shown} of ${total} checks` : "No check matches";
}

// A link to a check opens it, even if a filter had hidden it.
function reveal(hash) {
  const check = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!check?.matches(".check")) return;
  if (check.hidden) {
    form.reset();
    filter();
  }
  check.open = check.parentElement.open = true;
  check.scrollIntoView();
  check.querySelector("summary").focus();
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    fields.words.focus();
  }
});

// Paper cannot be clicked, so what matters is opened for it.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll(":is(.profile, .check.failed, .evidence):not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});

filter();
reveal(location.hash);
