"use strict";
// The page is whole without its scripts. This one filters the checks, and shows where a search matched.
const form = document.getElementById("filter");
const fields = form.elements;

// A part is an element that holds only text. One that a closed check hides has a name.
function partsOf(check) {
  const part = (element, name) => ({ element, name, text: element.textContent });
  return [
    ...[...check.querySelectorAll("summary > *")].map((element) => part(element)),
    ...[...check.querySelectorAll("dd:not(.actions), pre")].map((element) => part(element, element.previousElementSibling.textContent)),
  ];
}

const profiles = [...document.querySelectorAll(".profile")].map((element) => ({
  element,
  wasOpen: element.open,
  checks: [...element.querySelectorAll(".check")].map((check) => ({ element: check, parts: partsOf(check) })),
}));
const checks = profiles.flatMap((profile) => profile.checks);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const patterns = () => fields.words.value.split(/\s+/).filter(Boolean).map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"));
// The first part that matches each word.
const hitsIn = (check, words) => words.map((word) => check.parts.find(({ text }) => text.search(word) >= 0));

// excerpt quotes the line in which a word matched.
function excerpt({ name, text }, word) {
  const { 0: found, index } = text.matchAll(word).next().value;
  const before = text.slice(Math.max(0, index - 50), index).split("\n").at(-1);
  const after = text.slice(index + found.length, index + found.length + 70).split("\n")[0];
  const quote = create("span", { className: "match" });
  quote.append(`${name}: …${before}`, create("mark", { textContent: found }), `${after}…`);
  return quote;
}

function rangesIn({ element, text }, word) {
  const ranges = [];
  for (const { 0: found, index } of text.matchAll(word)) {
    const range = new Range();
    range.setStart(element.firstChild, index);
    range.setEnd(element.firstChild, index + found.length);
    if (ranges.push(range) === 200) break; // One letter may match a long log a million times.
  }
  return ranges;
}

function highlight() {
  if (!CSS.highlights) return;
  const words = patterns();
  const marked = new Highlight();
  for (const { element, parts } of checks) {
    for (const part of parts.filter(({ name }) => !element.hidden && (element.open || !name))) {
      for (const range of words.flatMap((word) => rangesIn(part, word))) marked.add(range);
    }
  }
  CSS.highlights.set("match", marked);
}

// showMatches opens the evidence that a check's excerpts came from, at the match.
function showMatches(element) {
  const words = patterns();
  hitsIn(checks.find((check) => check.element === element), words).forEach((part, i) => {
    if (!part?.element.matches("pre")) return;
    const log = part.element;
    log.parentElement.open = true;
    log.scrollTop += rangesIn(part, words[i])[0].getBoundingClientRect().top - log.getBoundingClientRect().top - log.clientHeight / 3;
  });
  highlight();
}

function filter() {
  const words = patterns();
  const active = words.length > 0 || [fields.status, fields.profile, fields.subject].some((field) => field.value);
  const allows = (name, element) => !fields[name].value || fields[name].value === element.dataset[name];
  for (const quote of document.querySelectorAll(".match")) quote.remove();
  for (const profile of profiles) {
    for (const check of profile.checks) {
      const { element } = check;
      const hits = hitsIn(check, words);
      element.hidden = !(allows("profile", profile.element) && allows("status", element) && allows("subject", element) && hits.every(Boolean));
      if (element.hidden) continue;
      hits.forEach((part, i) => {
        if (part.name && hits.indexOf(part) === i) element.firstElementChild.append(excerpt(part, words[i]));
      });
    }
    profile.element.hidden = profile.checks.every((check) => check.element.hidden);
    profile.element.open = active || profile.wasOpen;
  }
  const shown = checks.filter((check) => !check.element.hidden).length;
  fields.shown.value = shown ? `${shown} of ${checks.length} checks` : "No check matches";
  highlight();
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    fields.words.focus();
  }
});
