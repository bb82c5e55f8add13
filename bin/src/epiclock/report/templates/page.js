for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector("a.svg").href = figure.querySelector("img").src;
}

for (const search of document.querySelectorAll("input")) {
  search.oninput = () => {
    const wanted = search.value.toLowerCase();
    for (const row of search.parentElement.querySelectorAll("tbody tr")) {
      row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted));
    }
  };
}

const collator = new Intl.Collator("en", { numeric: true });

for (const header of document.querySelectorAll("th")) {
  header.onclick = () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[header.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replace("\u2212", "-").replace(/[,<>]/g, ""));
    const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b));
    const byText = (a, b) => sign * collator.compare(text(a), text(b));
    const body = header.closest("table").tBodies[0];
    body.append(...[...body.rows].sort(header.matches(".n") ? byNumber : byText));
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
  };
}
