// Long tables sort and filter, tables of prose stack on a phone, and whatever hides columns or rows says so.
document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll("table.fc-long").forEach(table => { addSorting(table); addFilter(table); });
  document.querySelectorAll("article table.table").forEach(stackIfWordy);
  document.querySelectorAll("article :is(.fc-scroll, .pst-scrollable-table-container, div.math)").forEach(addHint);
});

function addSorting(table) {
  const body = table.tBodies[0], original = [...body.rows], headings = [...table.tHead.rows[0].cells];
  const number = text => Number(/^[-+]?\d[\d,]*\.?\d*(e[-+]?\d+)?/.exec(text)?.[0].replaceAll(",", ""));
  const compare = (a, b) => number(a) - number(b) || a.localeCompare(b, "en", { numeric: true });
  headings.forEach((heading, column) => {
    const button = document.createElement("button"), text = row => row.cells[column].textContent;
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const [order, sign] = { ascending: ["descending", -1], descending: [null, 0] }[heading.ariaSort] ?? ["ascending", 1];
      headings.forEach(other => other.ariaSort = other === heading ? order : null);
      const emptyLast = (a, b) => Math.abs(sign) * ((a === "–") - (b === "–"));
      body.append(...[...original].sort((a, b) => emptyLast(text(a), text(b)) || sign * compare(text(a), text(b))));
    };
  });
}

function addFilter(table) {
  const rows = [...table.tBodies[0].rows];
  const label = Object.assign(document.createElement("label"), { className: "fc-filter" });
  const input = Object.assign(document.createElement("input"), { type: "text", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const count = document.createElement("span");
  input.oninput = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map(cell => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every(word => text.includes(word));
    }
    count.textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} rows`;
  };
  input.oninput();
  label.append(input, count);
  table.closest(".fc-scroll").before(label);
}

// Beside two more columns, or beside a long name, a sentence would have one word to a line on a phone.
function stackIfWordy(table) {
  const headings = [...table.tHead?.rows[0].cells ?? []], cells = [...table.querySelectorAll("td")];
  const longName = [...table.querySelectorAll("code")].some(code => /\S{28}/.test(code.textContent));
  const crowded = headings.length > 2 || (headings.length === 2 && longName);
  if (!crowded || !cells.some(cell => cell.textContent.length > 40)) return;
  table.classList.add("fc-stacked");
  cells.forEach(cell => cell.dataset.heading = headings[cell.cellIndex].textContent.trim());
}

function addHint(box) {
  const hint = Object.assign(document.createElement("div"), { className: "fc-hint", hidden: true });
  const foot = Object.assign(hint.cloneNode(), { textContent: "Scroll for more rows ↓" });
  const update = () => {
    foot.hidden = !box.querySelector(".fc-table") || box.scrollHeight <= box.clientHeight + 2;
    foot.style.visibility = box.scrollTop + box.clientHeight < box.scrollHeight - 2 ? "" : "hidden";
    const edge = box.getBoundingClientRect().right + 2;
    const beyond = [...box.querySelectorAll("thead th")].filter(cell => cell.getBoundingClientRect().right > edge).length;
    hint.hidden = box.scrollWidth <= box.clientWidth + 2;
    hint.textContent = beyond ? `Scroll for ${beyond} more column${beyond > 1 ? "s" : ""} →` : "← Scrolls sideways →";
  };
  box.before(hint);
  box.after(foot);
  box.addEventListener("scroll", update);
  const observer = new ResizeObserver(update);
  [box, ...box.children].forEach(node => observer.observe(node));
  window.MathJax?.startup?.promise?.then(update);
}
