// Sorting and searching for each table of the alignment page. Cells are only ever read as text.
const collator = new Intl.Collator(undefined, { numeric: true });
// Laying out 10,000 rows takes seconds, so they come in batches as the reader scrolls.
const BATCH = 1000;

for (const listing of document.querySelectorAll(".listing")) {
  const body = listing.querySelector("tbody");
  const box = listing.querySelector(".scroll");
  const headers = [...listing.querySelectorAll("th")];
  const search = listing.querySelector("input");
  const labelColumns = headers.filter((header) => !header.classList.contains("number")).map((h) => h.cellIndex);
  const rows = [...body.rows].map((element) => {
    const cells = [...element.cells].map((cell) => cell.textContent);
    return { element, cells, text: labelColumns.map((column) => cells[column]).join("\n").toLowerCase() };
  });

  let found = rows;
  const showMore = () => {
    const shown = body.rows.length;
    body.append(...found.slice(shown, shown + BATCH).map((row) => row.element));
  };
  const show = () => {
    const wanted = search.value.trim().toLowerCase();
    found = rows.filter((row) => row.text.includes(wanted));
    body.replaceChildren();
    showMore();
    box.scrollTop = 0;
    listing.querySelector("output").textContent = wanted ? `${found.length.toLocaleString("en")} found` : "";
  };
  show();
  search.addEventListener("input", show);
  box.addEventListener("scroll", () => box.scrollHeight - box.scrollTop < 4 * box.clientHeight && showMore());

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
