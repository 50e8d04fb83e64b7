// Draws the spans that timeline.c writes. A frame takes time by its pixels, and not by the number of spans.
(() => {
	"use strict";

	const AXIS_HEIGHT = 22, ROW_HEIGHT = 24, SHORTEST_VIEW_NS = 100, LETTER_WIDTH = 7;
	const TRACK = 0, NAME = 1, STEP = 2, DURATION = 3, FIELDS = 4;

	/** @typedef {{text: string, colour: string, layer: number}} Name */
	/**
	 * One kind of span on one track, by start. `reach` is the latest end so far, which can be searched.
	 * @typedef {{track: number, starts: Float64Array, ends: Float64Array, reach: Float64Array,
	 *            names: Uint32Array}} Layer
	 */

	/** @param {string} id */
	const element = id => /** @type {HTMLElement} */ (document.getElementById(id));
	/** @type {{spans: number[], names: Name[], layers: number, total_ns: number}} */
	const data = JSON.parse(element("spans").textContent ?? "");
	const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const height = AXIS_HEIGHT + ROW_HEIGHT * element("tracks").childElementCount;
	const view = { start: 0, length: data.total_ns };

	/** @returns {Layer[]} */
	function readLayers() {
		const spans = data.spans;
		/** @type {Map<number, number[]>} */
		const members = new Map();
		for (let at = 0, start = 0; at < spans.length; at += FIELDS) {
			start = spans[at + STEP] += start;
			const key = spans[at + TRACK] * data.layers + data.names[spans[at + NAME]].layer;
			const list = members.get(key);
			if (list)
				list.push(at);
			else
				members.set(key, [at]);
		}
		return [...members].sort(([a], [b]) => a - b).map(([key, list]) => {
			list.sort((a, b) => spans[a + STEP] - spans[b + STEP]);
			const [starts, ends, reach] = [0, 1, 2].map(() => new Float64Array(list.length));
			const names = new Uint32Array(list.length);
			list.forEach((at, i) => {
				starts[i] = spans[at + STEP];
				ends[i] = starts[i] + spans[at + DURATION];
				reach[i] = Math.max(ends[i], i ? reach[i - 1] : 0);
				names[i] = spans[at + NAME];
			});
			return { track: Math.floor(key / data.layers), starts, ends, reach, names };
		});
	}
	const layers = readLayers();

	/**
	 * The first span from an index on that ends at that time or later.
	 * @param {Layer} layer
	 * @param {number} ns
	 */
	function firstReaching(layer, ns, low = 0) {
		for (let high = layer.reach.length; low < high;) {
			const middle = (low + high) >> 1;
			if (layer.reach[middle] < ns)
				low = middle + 1;
			else
				high = middle;
		}
		return low;
	}

	/**
	 * With enough digits to tell apart times that are `step` apart.
	 * @param {number} ns
	 */
	function timeText(ns, step = ns / 100) {
		const unit = Math.min(3, Math.max(0, Math.floor(Math.log10(ns) / 3)));
		const decimals = Math.max(0, Math.min(3 * unit, 3 * unit - Math.floor(Math.log10(step))));
		return `${(ns / 1000 ** unit).toFixed(decimals)} ${["ns", "us", "ms", "s"][unit]}`;
	}

	/** @param {number} scale Pixels for each nanosecond. */
	function drawAxis(scale) {
		const style = getComputedStyle(canvas), least = 110 / scale, power = 10 ** Math.floor(Math.log10(least));
		const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
		for (let tick = Math.ceil(view.start / step); tick * step < view.start + view.length; tick++) {
			const x = Math.round((tick * step - view.start) * scale);
			context.fillStyle = style.getPropertyValue("--line");
			context.fillRect(x, 4, 1, height);
			context.fillStyle = style.getPropertyValue("--dim");
			if (x + 60 < canvas.clientWidth)
				context.fillText(tick ? timeText(tick * step, step) : "0", x + 4, 14);
		}
	}

	/**
	 * @param {Layer} layer
	 * @param {number} scale
	 */
	function drawLayer(layer, scale) {
		const y = AXIS_HEIGHT + layer.track * ROW_HEIGHT + 3;
		let i = firstReaching(layer, view.start);
		while (i < layer.starts.length && layer.starts[i] < view.start + view.length) {
			const name = data.names[layer.names[i]];
			const left = Math.max(0, Math.floor((layer.starts[i] - view.start) * scale));
			const width = Math.max(1, Math.min(canvas.clientWidth, (layer.ends[i] - view.start) * scale) - left);
			context.fillStyle = name.colour;
			context.fillRect(left, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 6);
			context.fillStyle = "#10141a";
			if (width > 4 * LETTER_WIDTH)
				context.fillText(name.text.slice(0, width / LETTER_WIDTH - 1), left + 4, y + 13);
			i = firstReaching(layer, view.start + (left + width) / scale, i + 1);
		}
	}

	function draw() {
		canvas.style.height = `${height}px`;
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		context.scale(devicePixelRatio, devicePixelRatio);
		context.font = "12px system-ui, sans-serif";
		const scale = Math.max(1, canvas.clientWidth) / view.length;
		drawAxis(scale);
		for (const layer of layers)
			drawLayer(layer, scale);
		element("range").textContent = `${timeText(view.length)} from ${timeText(view.start, view.length / 100)}`;
	}

	/**
	 * @param {number} start
	 * @param {number} length
	 */
	function show(start, length) {
		view.length = length;
		view.start = Math.max(0, Math.min(start, data.total_ns - length));
		element("tip").hidden = true;
		draw();
	}

	/**
	 * @param {number} factor
	 * @param {number} place The fraction of the width that stays where it is.
	 */
	function zoom(factor, place = 0.5) {
		const length = Math.max(SHORTEST_VIEW_NS, Math.min(data.total_ns, view.length / factor));
		show(view.start + place * (view.length - length), length);
	}

	/**
	 * The topmost span within a pixel of the pointer.
	 * @param {MouseEvent} event
	 */
	function spanAt(event) {
		const pixel = view.length / canvas.clientWidth, ns = view.start + event.offsetX * pixel;
		const track = Math.floor((event.offsetY - AXIS_HEIGHT) / ROW_HEIGHT);
		for (const slack of [0, pixel])
			for (const layer of layers.filter(other => other.track === track).reverse()) {
				const i = firstReaching(layer, ns - slack);
				if (layer.starts[i] <= ns + slack)
					return { name: data.names[layer.names[i]], start: layer.starts[i], end: layer.ends[i] };
			}
		return undefined;
	}

	/** @param {MouseEvent} event */
	function showTip(event) {
		const span = spanAt(event), tip = element("tip");
		tip.hidden = !span;
		if (!span)
			return;
		tip.textContent = `${span.name.text}: ${timeText(span.end - span.start)}`;
		const left = Math.min(event.offsetX + 12, canvas.clientWidth - tip.offsetWidth);
		tip.style.left = `${canvas.offsetLeft + left}px`;
		tip.style.top = `${event.offsetY + 14}px`;
	}

	let dragged = 0;
	canvas.addEventListener("pointerdown", event => {
		dragged = 0;
		canvas.setPointerCapture(event.pointerId);
	});
	canvas.addEventListener("pointermove", event => {
		if (!canvas.hasPointerCapture(event.pointerId)) {
			showTip(event);
			return;
		}
		dragged += Math.abs(event.movementX);
		show(view.start - event.movementX * view.length / canvas.clientWidth, view.length);
	});
	canvas.addEventListener("pointerleave", () => { element("tip").hidden = true; });
	canvas.addEventListener("click", event => {
		const span = dragged < 4 ? spanAt(event) : undefined;
		if (!span)
			return;
		const length = Math.min(data.total_ns, Math.max(SHORTEST_VIEW_NS, 3 * (span.end - span.start)));
		show((span.start + span.end - length) / 2, length);
	});
	canvas.addEventListener("wheel", event => {
		event.preventDefault();
		if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
			show(view.start + event.deltaX * view.length / canvas.clientWidth, view.length);
		else
			zoom(2 ** (-event.deltaY / 200), event.offsetX / canvas.clientWidth);
	}, { passive: false });
	element("zoom-in").addEventListener("click", () => zoom(2));
	element("zoom-out").addEventListener("click", () => zoom(0.5));
	element("zoom-all").addEventListener("click", () => show(0, data.total_ns));
	addEventListener("resize", draw);
	element("controls").hidden = false;
	draw();
})();
