"use strict";

const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function button(label, action) {
  const made = document.createElement("button");
  made.type = "button";
  made.textContent = label;
  made.addEventListener("click", action);
  return made;
}

function keyOf(cell) {
  const value = cell.dataset.value;
  if (value === undefined) return cell.textContent.trim() || null;
  return value === "" ? null : Number(value);
}

// Blanks go last either way, and equal rows keep their first order.
function sorted(rows, column, sign) {
  const keyed = rows.map((row) => [keyOf(row.cells[column]), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" ? a - b : byText(a, b));
  });
  return keyed.map(([, row]) => row);
}

// A heading sorts up, then down, then restores the first order.
for (const table of document.querySelectorAll("table.sortable")) {
  const body = table.querySelector("tbody:not(.fixed)");
  const rows = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const sort = () => {
      const was = heading.getAttribute("aria-sort");
      const next = { null: "ascending", ascending: "descending" }[was];
      for (const other of headings) other.removeAttribute("aria-sort");
      if (next) heading.setAttribute("aria-sort", next);
      body.append(...(next ? sorted(rows, column, next === "ascending" ? 1 : -1) : rows));
    };
    heading.replaceChildren(button(heading.textContent, sort));
  });
}

for (const outline of document.querySelectorAll(".outline")) {
  const show = (open) => () => {
    for (const node of outline.querySelectorAll(".branches details")) node.open = open;
    for (const root of outline.querySelectorAll(":scope > details")) root.open ||= open;
  };
  const controls = document.createElement("p");
  controls.className = "controls";
  controls.append(button("Unfold all", show(true)), button("Fold all", show(false)));
  outline.prepend(controls);
}

// A link into a folded part must open it.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#part-']");
  if (link) document.querySelector(link.hash).closest("details").open = true;
});

let foldedOnScreen = [];
addEventListener("beforeprint", () => {
  foldedOnScreen = [...foldedOnScreen, ...document.querySelectorAll("details:not([open])")];
  for (const details of foldedOnScreen) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of foldedOnScreen.splice(0)) details.open = false;
});
