
async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // A page that is served over plain HTTP has no clipboard object.
    getSelection().selectAllChildren(element);
    return document.execCommand("copy");
  }
}

for (const button of document.querySelectorAll(".copy")) {
  button.hidden = false;
  button.addEventListener("click", async () => (button.textContent = (await copy(button.previousElementSibling)) ? "Copied" : "Selected: copy it by hand"));
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}

// A title shows only to a mouse, so each trend also spells out one reading: at first its last change, or else its newest.
for (const readings of document.querySelectorAll(".readings")) {
  const chart = readings.ownerSVGElement;
  const points = [...readings.children].sort((a, b) => a.cx.baseVal.value - b.cx.baseVal.value);
  const output = create("output");
  let current;
  const show = (point) => {
    current?.classList.remove("current");
    current = point;
    current.classList.add("current");
    output.value = current.textContent;
  };
  const showNearest = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    // Height only tells apart the lines of one night.
    const distance = (point) => Math.abs(point.cx.baseVal.value - x) + Math.abs(point.cy.baseVal.value - y) / 20;
    show(points.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
  };
  show(points.findLast((point) => point.matches(".changed")) ?? points.at(-1));
  chart.before(output);
  chart.tabIndex = 0;
  chart.addEventListener("pointermove", showNearest);
  chart.addEventListener("pointerdown", showNearest);
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(points[points.indexOf(current) + step] ?? current);
  });
}

// Paper cannot be clicked, so what matters is opened for it.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll(":is(.profile, .check.failed, .evidence):not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
