// Sorts the report's tables by a click on a heading, and searches them.
(() => {
	"use strict";

	/** @type {Record<string, number>} */
	const SCALES = { "": 1, "%": 1, ns: 1, us: 1e3, ms: 1e6, s: 1e9, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15 };

	/**
	 * A cell with no figure sorts below all others.
	 * @param {HTMLTableCellElement | undefined} cell
	 */
	function figureOf(cell) {
		const parts = /^([\d.e+-]*\d) ?(\D*)$/.exec(cell?.textContent ?? "");
		return parts ? Number(parts[1]) * (SCALES[parts[2]] ?? 1) : -1;
	}

	/**
	 * @param {HTMLTableElement} table
	 * @param {HTMLTableCellElement} heading
	 */
	function sortBy(table, heading) {
		const [headings, ...rows] = table.rows;
		const column = heading.cellIndex;
		const hasFigures = heading.classList.contains("figure");
		const before = heading.getAttribute("aria-sort");
		const descends = before ? before === "ascending" : hasFigures;
		for (const other of headings.cells)
			other.removeAttribute("aria-sort");
		heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
		const keyed = rows.map(row => ({
			row,
			figure: figureOf(row.cells[column]),
			text: (row.cells[column]?.textContent ?? "").trim(),
		}));
		keyed.sort((a, b) => (descends ? -1 : 1) * (hasFigures ? a.figure - b.figure : a.text.localeCompare(b.text)));
		for (const { row } of keyed)
			row.parentElement?.append(row);
	}

	/** @type {NodeListOf<HTMLTableElement>} */
	const tables = document.querySelectorAll(".sortable table");
	for (const table of tables)
		for (const heading of table.rows[0]?.cells ?? []) {
			heading.tabIndex = 0;
			heading.addEventListener("click", () => sortBy(table, heading));
			heading.addEventListener("keydown", event => event.key === "Enter" && sortBy(table, heading));
		}

	const search = /** @type {HTMLInputElement} */ (document.getElementById("search"));
	search.hidden = false;
	search.addEventListener("input", () => {
		const wanted = search.value.trim().toLowerCase();
		for (const table of tables)
			for (const row of [...table.rows].slice(1))
				row.hidden = !(row.cells[0].textContent ?? "").toLowerCase().includes(wanted);
	});
})();
