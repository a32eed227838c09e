// Sorting, searching and explaining for each table of the alignment page. Cells are only ever read as text.
const collator = new Intl.Collator(undefined, { numeric: true });
// Laying out 10,000 rows takes seconds, so they come in batches as the reader scrolls.
const BATCH = 1000;
// Letters whose plain form Unicode's decomposition does not give.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/\P{ASCII}/gu, (c) => PLAIN[c] ?? c).trim();

// The rows with a label that is the query, then, unless `whole`, those that hold all its words in any order.
function find(rows, query, whole) {
  const wanted = folded(query);
  if (!wanted) return rows;
  const words = wanted.match(/[^\s,]+/g) ?? [wanted];
  const holdsAll = (row) => words.every((word) => row.labels.some((label) => label.includes(word)));
  const exact = rows.filter((row) => row.labels.includes(wanted));
  return whole ? exact : [...new Set([...exact, ...rows.filter(holdsAll)])];
}

function explain(text) {
  const dialog = document.querySelector("#why");
  const lines = text.split("\n").map((line) => {
    const paragraph = document.createElement("p");
    paragraph.textContent = line;
    paragraph.style.setProperty("--indent", line.length - line.trimStart().length);
    return paragraph;
  });
  dialog.querySelector("div").replaceChildren(...lines);
  dialog.showModal();
}

for (const listing of document.querySelectorAll(".listing")) {
  const body = listing.querySelector("tbody");
  const box = listing.querySelector(".scroll");
  const headers = [...listing.querySelectorAll("th")];
  const [search, whole] = listing.querySelectorAll("input");
  const labelColumns = headers.filter((header) => header.classList.contains("label")).map((h) => h.cellIndex);
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent);
    return { element, cells, labels: labelColumns.map((column) => folded(cells[column])) };
  });
  const among = listing.dataset.sample === "true" ? ` among the ${rows.length.toLocaleString("en")} rows shown` : "";

  let found = rows;
  const showMore = (count) => {
    const shown = body.rows.length;
    body.append(...found.slice(shown, shown + count).map((row) => row.element));
  };
  const show = () => {
    const query = search.value.trim();
    found = find(rows, query, whole.checked);
    body.replaceChildren();
    showMore(BATCH);
    box.scrollTop = 0;
    listing.querySelector("output").textContent =
      query && `${found.length.toLocaleString("en")} found for “${query}”${among}`;
  };
  show();
  listing.querySelector(".search").addEventListener("input", show);
  box.addEventListener("scroll", () => box.scrollHeight - box.scrollTop < 4 * box.clientHeight && showMore(BATCH));
  addEventListener("beforeprint", () => showMore(found.length));
  body.addEventListener("click", ({ target }) => target.matches("button") && explain(target.value));

  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      const compare = header.classList.contains("number") ? (x, y) => x - y : collator.compare;
      rows.sort((x, y) => sign * compare(x.cells[column], y.cells[column]));
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      show();
    }),
  );
}
