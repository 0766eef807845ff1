// What a narrow screen needs: signs on what scrolls, row labels that stay, equations that fit, and
// pictures that enlarge. Also the excerpts of a search.
const SCROLLERS = ".results, .picture, .pst-scrollable-table-container, .output.text_html:has(table)";
const MOST_LABELS = 4;

// A row's labels are its index, and as many more leading cells as tell it from the others. Side by
// side they would fill a phone, so the last of them also carries the rest, for when it is pinned.
function markLabels(table) {
  const rows = [...table.rows];
  let above = [];
  const texts = rows.map((row) => {
    const own = [...row.cells].map((cell) => cell.textContent.trim());
    const repeats = Math.max(own.findIndex(Boolean), 0);  // Leading blanks repeat the row above.
    return (above = own.map((text, column) => (column < repeats ? above[column] : text)));
  });
  const distinct = (count) => new Set(texts.map((row) => row.slice(0, count).join("\n"))).size;
  const most = Math.min(MOST_LABELS, above.length - 1);
  let count = Number(table.parentElement.dataset.labels ?? 1);
  while (distinct(count) < distinct(most)) count++;
  rows.forEach((row, number) => {
    const cells = [...row.cells].slice(0, count), last = cells.pop();
    last.classList.add("row-label");
    for (const cell of cells) cell.classList.add("outer-label");
    if (cells.length) last.dataset.outer = texts[number].slice(0, cells.length).filter(Boolean).join(" · ");
  });
}

function markScrollers() {
  for (const box of document.querySelectorAll(`article :is(${SCROLLERS})`)) {
    const place = box.scrollLeft;
    const overflows = () => box.scrollWidth > box.clientWidth + 1;
    box.classList.remove("scrolls", "pinned");  // Without them a table wraps its cells, and may fit.
    box.classList.toggle("pinned", overflows());
    const scrolls = overflows();  // With its labels in one column, it may fit after all.
    const sign = box.previousElementSibling?.matches(".sign") && box.previousElementSibling;
    box.classList.toggle("scrolls", scrolls);
    box.scrollLeft = place;
    if (scrolls && !sign) {
      const words = box.matches(".picture") ? "Scroll sideways, or tap to enlarge" : "Scroll sideways";
      box.insertAdjacentHTML("beforebegin", `<div class="sign">${words} →</div>`);
      box.tabIndex = 0;
    } else if (sign && !scrolls) {
      sign.remove();
    }
  }
}

function fitEquations() {
  for (const block of document.querySelectorAll("article div.math")) {
    block.style.fontSize = "";
    const width = block.querySelector("mjx-math")?.getBoundingClientRect().width;
    if (width > block.clientWidth) {
      block.style.fontSize = `${Math.floor((97 * block.clientWidth) / width)}%`;
    }
  }
}

function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = "<button autofocus>Close</button>";
  const copy = dialog.appendChild(picture.cloneNode(true));
  copy.removeAttribute("style");
  copy.removeAttribute("tabindex");
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  placeCloseButton();
}

// A pinch moves and magnifies even what is fixed, so the button follows the part that is in view.
function placeCloseButton() {
  const button = document.querySelector("dialog.enlarged button");
  if (!button) return;
  const { offsetLeft, offsetTop, width, scale } = visualViewport;
  Object.assign(button.style, { left: `${offsetLeft + width}px`, top: `${offsetTop}px`, scale: 1 / scale });
}

// What a search quotes from. Tables, drawings and shown code come last, as a match in prose reads best.
function searchedText(html, anchor) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const part = page.getElementById(anchor?.slice(1)) ?? page.querySelector("article");
  const each = (query, change) => part.querySelectorAll(query).forEach(change);
  each("details.hide, .headerlink, div.math, script, style", (node) => node.remove());
  each("span.math", (node) => node.replaceWith(node.textContent.match(/^\\\(([^\\{^]*)\\\)$/)?.[1] ?? "…"));
  each("table, svg, pre", (node) => part.append(node));
  each("p, div, li, dt, dd, summary, figcaption", (node) => node.replaceWith(" ", ...node.childNodes, " "));
  return part.textContent.replace(/\s+/g, " ");
}

// A link may point into a fold.
function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  target.querySelector(":scope > details.detail")?.setAttribute("open", "");
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView();
}

function layOut() {
  fitEquations();
  markScrollers();
}

document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search !== "undefined") Search.htmlToText = searchedText;
  // Excerpts are fetched, which a browser refuses to a page that is opened as a file.
  if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
});

addEventListener("load", async () => {
  document.querySelectorAll("article table").forEach(markLabels);
  for (const picture of document.querySelectorAll(".cell_output :is(img, svg):not(button *)")) {
    picture.tabIndex = 0;
    picture.addEventListener("click", () => enlarge(picture));
    picture.addEventListener("keyup", (event) => event.key === " " && enlarge(picture));
  }
  layOut();
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  layOut();
  revealTarget();
  document.documentElement.dataset.ready = "";
});

let waiting;
function layOutSoon() {
  cancelAnimationFrame(waiting);
  waiting = requestAnimationFrame(layOut);
}
addEventListener("resize", layOutSoon);
addEventListener("hashchange", revealTarget);
document.addEventListener("toggle", layOutSoon, true);
visualViewport.addEventListener("resize", placeCloseButton);
visualViewport.addEventListener("scroll", placeCloseButton);
// The theme leaves a drawer of contents open, over the section that was chosen from it.
document.addEventListener("click", (event) => event.target.closest("a")?.closest("dialog")?.close());
