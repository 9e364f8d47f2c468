
// The address names the check that was opened last. Each entry of the history keeps its filter and what was open, for Back.
const filters = ["words", "status", "profile", "subject"];
const folds = [...document.querySelectorAll(".profile, .check")];
const foldName = (fold) => fold.id || fold.dataset.profile;
const view = () => ({
  values: filters.map((name) => fields[name].value),
  open: folds.filter((fold) => fold.open).map(foldName),
});

function checkAt(hash) {
  try {
    return document.getElementById(decodeURIComponent(hash.slice(1)))?.closest(".check");
  } catch {
    return null; // The address has a stray percent sign.
  }
}

// remember stores the view in the current entry, whose address must not name a check that is out of sight.
function remember() {
  const named = checkAt(location.hash);
  history.replaceState(view(), "", named && (named.hidden || !named.open) ? "#checks" : undefined);
}

function openCheck(check) {
  check.open = check.parentElement.open = true;
  showMatches(check);
}

// reveal goes to a check, even if a filter had hidden it.
function reveal(check) {
  if (check.hidden) {
    form.reset();
    filter();
  }
  openCheck(check);
  check.scrollIntoView();
  check.firstElementChild.focus();
}

function visit(check, show) {
  remember();
  show(check);
  if (checkAt(location.hash) !== check) history.pushState(null, "", `#${encodeURIComponent(check.id)}`);
  remember();
}

// restore makes the page agree with the current entry. A new entry has only its address.
function restore() {
  const { values, open } = history.state ?? view();
  filters.forEach((name, i) => (fields[name].value = values[i]));
  filter();
  for (const fold of folds) fold.open = open.includes(foldName(fold));
  const named = checkAt(location.hash);
  if (named) reveal(named);
  remember();
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const linked = link && checkAt(link.hash);
  const toggled = event.target.closest(".check > summary")?.parentElement;
  if (linked && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    visit(linked, reveal);
  } else if (toggled && !toggled.open) {
    event.preventDefault();
    visit(toggled, openCheck);
  } else if (toggled) {
    event.preventDefault();
    toggled.open = false;
    remember();
  } else if (link) {
    remember();
  }
});
form.addEventListener("input", remember);
addEventListener("popstate", restore);
restore();
