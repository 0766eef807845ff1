// What test_book.py asks of a page, with every fold opened.
const all = (query, root = document) => [...root.querySelectorAll(query)];
const words = (node) => node.textContent.replace(/\s+/g, " ").trim();
const start = (node) => words(node).slice(0, 90);
const isCut = (node) => node.scrollWidth > node.clientWidth + 1;
const frame = () => new Promise(requestAnimationFrame);
const settled = () => frame().then(frame).then(frame);

// The nearest box that cuts a node off.
function cutter(node) {
  for (; node && node.tagName !== "MAIN"; node = node.parentElement) {
    if (isCut(node) && getComputedStyle(node).overflowX !== "visible") return node;
  }
}

// Scrolled to its end, a table must still show what tells each row from the others, on a solid
// ground and in at most half of its width.
function losesLabels(table) {
  const box = cutter(table);
  if (!box) return false;
  box.scrollLeft = box.scrollWidth;
  const { left, width } = box.getBoundingClientRect();
  const labels = all("tbody tr", table).map((row) => {
    const cell = [...row.cells].find((each) => each.checkVisibility());
    const place = cell.getBoundingClientRect();
    const stays = place.left >= left - 1 && place.right <= left + width / 2;
    const opaque = getComputedStyle(cell).backgroundColor.startsWith("rgb(");
    return stays && opaque && words(cell) && getComputedStyle(cell, "::before").content + words(cell);
  });
  return !labels.every(Boolean) || new Set(labels).size < new Set(all("tbody tr", table).map(words)).size;
}

async function deadButtons() {
  const dead = [];
  for (const button of all(".sidebar-toggle").filter((each) => each.checkVisibility())) {
    button.click();
    if (!all("dialog[open] a").some((link) => link.checkVisibility())) dead.push(button.className);
    document.querySelector("dialog[open]")?.close();
    await settled();
  }
  return dead;
}

window.onDesktop = async () => {
  const unfolded = all("#details > section").filter((part) => !part.querySelector(":scope > details:not([open])"));
  all("article details:not(.hide)").forEach((fold) => { fold.open = true; });
  await settled();
  const prose = document.querySelector("article").cloneNode(true);
  all("pre, code, mjx-container, svg, dl.py", prose).forEach((part) => part.remove());
  const plots = all("figure.plot");
  return {
    prose: words(prose),
    labels: plots.map((plot) => plot.dataset.words).join(" | "),
    heads: [...all("article th").map(words), ...plots.map((plot) => plot.dataset.words)].join(" | "),
    explained: all("article :is(dfn, em, dt)").map(words).join(" | "),
    links: all("a[href]").map((link) => link.href),
    faults: {
      "error output": all(".stderr, .traceback, mjx-merror").map(start),
      "wide table": all("article table").filter(cutter).map(start),
      "bare figure": plots.filter((plot) => !plot.querySelector("figcaption") || !plot.querySelector("img").naturalWidth).map(start),
      "no caption": all("article table:not(.output > * > .dataframe, .output > .dataframe)")
        .filter((table) => !table.caption && !table.closest("figure")?.querySelector("figcaption")).map(start),
      "open detail": unfolded.map(start),
      "no picture": all("#the-set-up").filter((part) => !part.querySelector("figure.plot")).map(start),
    },
  };
};

window.onPhone = async () => {
  await settled();
  const legible = (img) => parseFloat(img.style.getPropertyValue("--legible"));
  const size = (node) => parseFloat(getComputedStyle(node).fontSize);
  return {
    "wide page": document.documentElement.scrollWidth > innerWidth ? [document.title] : [],
    "no sign of scrolling": all("article table, figure.plot img")
      .filter((node) => cutter(node) && !cutter(node).previousElementSibling?.matches(".sign")).map(start),
    "row labels lost": all("article table").filter(losesLabels).map(start),
    "dead button": await deadButtons(),
    "small labels": all("figure.plot img").filter((img) => !(img.width >= legible(img) - 1)).map((img) => img.alt),
    "equation cut or tiny": all("article div.math")
      .filter((block) => size(block) < 10 || block.querySelector("mjx-math")?.getBoundingClientRect().width > block.clientWidth + 1)
      .map((block) => words(block.querySelector("mjx-assistive-mml") ?? block)),
  };
};
