// The grid with its idle threads, and one block of it.

/**
 * The first array in which each element is written by the thread with the same global index.
 * @param {View} view
 */
function arrayUnderGrid({ launch, writers, blockThreads }) {
  const { grid, block, arrays } = launch;
  if (grid[2] * block[2] > 1) return undefined;
  return arrays.find(({ extents }, array) => {
    const [columns, rows = 1] = extents.toReversed();
    if (extents.length > 2 || (rows === 1 && grid[1] * block[1] > 1)) return false;
    return writers[array]?.every((writer, element) => {
      const [column, row] = [element % columns, Math.floor(element / columns)];
      const inGrid = Math.floor(row / block[1]) * grid[0] + Math.floor(column / block[0]);
      const inBlock = (row % block[1]) * block[0] + (column % block[0]);
      return writer < 0 || writer === inGrid * blockThreads + inBlock;
    });
  });
}

class GridPanel {
  /** @param {View} view */
  constructor(view) {
    const { grid, block } = view.launch;
    const isLine = grid[1] * grid[2] * block[1] * block[2] === 1;
    this.view = view;
    this.board = new Board(byId("grid"));
    this.inner = new Layout(block, isLine ? WARP : Infinity);
    /** The cells from one block to the next. The planes of 3-D blocks need air around them. */
    this.pitch = [this.inner.columns, this.inner.rows].map((cells) => cells + (block[2] > 1 ? 3 : 0));
    const square = Math.round(Math.sqrt((1.4 * grid[0] * this.pitch[1]) / this.pitch[0]));
    const wrap = Math.max(square, isLine ? Math.floor(WARP / this.pitch[0]) : 12, 1);
    this.outer = new Layout(grid, wrap, 0.4);

    const under = arrayUnderGrid(view);
    const [columns, rows = 1] = under?.extents.toReversed() ?? [];
    /** @type {Box | undefined} */
    this.data = under && !this.outer.wraps && !this.inner.wraps ? [0, 0, columns, rows] : undefined;
    this.describe(under);
    this.board.listen(
      (x, y) => this.click(x, y),
      (key) => this.outer.moved(view.block, key),
      (cell) => view.chooseBlock(cell),
    );
  }

  /** @param {DataArray | undefined} under */
  describe(under) {
    const { view } = this;
    const isSampled = view.recorded.size < view.blockCount;
    byId("grid-title").textContent = `The grid: ${dimensions(view.launch.grid)} blocks`;
    const caption = [
      under &&
        `Laid over \`${under.name}\`, ${dimensions(under.extents.toReversed())}: one thread for each element.`,
      this.outer.wraps && `One row, wrapped after ${plural(this.outer.width, "block")}.`,
      this.outer.depth > 1 && "One tile of blocks for each z.",
      isSampled && `Sampled: ${count(view.recorded.size)} of ${count(view.blockCount)} recorded.`,
    ];
    fill(byId("grid-caption"), prose(caption.filter(Boolean).join(" ") || "Click a block."));
    byId("key-data").hidden = !this.data;
    byId("key-recorded").hidden = !isSampled;
    byId("key-finding").hidden = !view.blamed.length;

    const menu = /** @type {HTMLSelectElement} */ (byId("recorded"));
    const options = [...view.recorded.keys()]
      .sort((a, b) => a - b)
      .map((block) => new Option(point(indexOf(block, view.launch.grid)), `${block}`));
    fill(menu, Object.assign(new Option("recorded…", ""), { disabled: true }), ...options);
    menu.hidden = !isSampled;
    menu.onchange = () => view.chooseBlock(Number(menu.value));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  click(x, y) {
    const { view, pitch, board } = this;
    // Where blocks are specks, a click near a recorded one means that one.
    const isNear = (/** @type {number} */ block) => {
      const [left, top, width, height] = this.blocksBox(this.outer.box(block));
      const [across, down] = [left + width / 2 - x, top + height / 2 - y];
      return Math.hypot(across * board.scale[0], down * board.scale[1]) < 6;
    };
    const near = this.blockPixels < 10 ? [...view.recorded.keys()].find(isNear) : undefined;
    const block = near ?? this.outer.at(x / pitch[0], y / pitch[1]);
    if (block < 0) return;
    const [left, top] = this.blocksBox(this.outer.box(block));
    const thread = board.cell < 2 ? -1 : this.inner.at(x - left, y - top);
    view.chooseThread(block * view.blockThreads + (thread < 0 ? view.thread : thread));
  }

  get blockPixels() {
    return Math.min(...this.pitch.map((cells, axis) => cells * this.board.scale[axis]));
  }

  /**
   * @param {Box} blocks Some blocks in a row.
   * @returns {Box}
   */
  blocksBox([x, y, blocks]) {
    const [wide, high] = this.pitch;
    return [x * wide, y * high, (blocks - 1) * wide + this.inner.columns, this.inner.rows];
  }

  /**
   * The boxes of the launch's threads from `start` up to `end`.
   * @param {number} start
   * @param {number} end
   * @returns {Generator<Box>}
   */
  *threadBoxes(start, end) {
    const size = this.view.blockThreads;
    while (start < end) {
      const [block, first] = [Math.floor(start / size), start % size];
      const whole = first === 0 && this.blockPixels < 12 ? Math.floor((end - start) / size) : 0;
      for (const box of this.outer.boxes(block, block + whole)) yield this.blocksBox(box);
      const threads = whole ? 0 : Math.min(end - start, size - first);
      const [left, top] = this.blocksBox(this.outer.box(block));
      for (const [x, y, width] of this.inner.boxes(first, first + threads)) {
        yield [left + x, top + y, width, 1];
      }
      start += whole * size + threads;
    }
  }

  draw() {
    const { view, board, outer, pitch, data } = this;
    const [columns, rows] = [outer.columns * pitch[0], outer.rows * pitch[1]];
    board.show([0, 0, Math.max(columns, data?.[2] ?? 0), Math.max(rows, data?.[3] ?? 0)]);
    for (const box of this.threadBoxes(0, view.blockCount * view.blockThreads)) {
      board.fill(box, "working");
      if (board.cell < 3.5) continue;
      for (let x = 0; x < box[2]; x++) board.outline([box[0] + x, box[1], 1, 1], "faint");
    }
    for (let edge = 0; edge < view.idleEdges.length; edge += 2) {
      for (const box of this.threadBoxes(view.idleEdges[edge], view.idleEdges[edge + 1])) {
        board.fill(box, "hatch", board.cell < 1 ? 2 : 1);
      }
    }
    this.drawBlocks();
    if (data) board.outline(data, "data", { thickness: 3, dashed: true });

    board.outline(this.blocksBox(outer.box(view.block)), "text", { thickness: 3, least: 9 });
    const boxOf = (/** @type {number} */ thread) => [...this.threadBoxes(thread, thread + 1)][0];
    if (board.cell >= 2) board.fill(boxOf(view.number), "text", 4);
    for (const thread of view.blamed) board.mark(boxOf(thread), "bad", 10);
    const menu = /** @type {HTMLSelectElement} */ (byId("recorded"));
    menu.value = view.recording ? `${view.block}` : "";
  }

  drawBlocks() {
    const { view, board, outer } = this;
    const { grid } = view.launch;
    for (let block = 0; this.blockPixels >= 3.5 && block < view.blockCount; block++) {
      const box = this.blocksBox(outer.box(block));
      board.outline(box, this.blockPixels < 12 ? "faint" : "line");
      const axes = Math.max(1, grid.findLastIndex((extent) => extent > 1) + 1);
      const isRoomy = this.blockPixels > 16 && board.cell < 12 && block !== view.block;
      if (isRoomy) board.label(box, indexOf(block, grid).slice(0, axes).join(","));
    }
    if (view.recorded.size === view.blockCount) return;
    for (const block of view.recorded.keys()) {
      const [x, y, width, height] = this.blocksBox(outer.box(block));
      const inset = (/** @type {number} */ axis) => 4 / board.scale[axis];
      const corner = [Math.min(width / 2, inset(0)), Math.min(height / 2, inset(1))];
      board.fill([x + corner[0], y + corner[1], 0, 0], "text", 4);
    }
  }
}

class BlockPanel {
  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.board = new Board(byId("block"));
    this.layout = new Layout(view.launch.block, view.blockThreads > 256 ? WARP : WARP / 2);
    const choose = (/** @type {number} */ thread) => {
      if (thread >= 0) view.chooseThread(view.block * view.blockThreads + thread);
    };
    this.board.listen(
      (x, y) => choose(this.layout.at(x, y)),
      (key) => this.layout.moved(view.thread, key),
      choose,
    );
  }

  draw() {
    const { view, board, layout } = this;
    const start = view.block * view.blockThreads;
    let idle = 0;
    board.show([0, 0, layout.columns, layout.rows]);
    for (let thread = 0; thread < view.blockThreads; thread++) {
      const [box, isIdle] = [layout.box(thread), view.isIdle(start + thread)];
      const isInWarp = Math.floor(thread / WARP) === view.warp;
      idle += Number(isIdle);
      board.fill(box, isIdle ? "hatch" : isInWarp ? "tint" : "working");
      board.outline(box, "faint");
      if (isInWarp && !isIdle) board.label(box, `${thread % WARP}`, "text", Math.min(12, board.cell * 0.6));
    }
    const warpOf = (/** @type {number} */ thread) => Math.floor(thread / WARP);
    drawBorders(board, layout, [0, 0, layout.columns, layout.rows], warpOf);
    board.fill(layout.box(view.thread), "text");
    board.label(layout.box(view.thread), `${view.lane}`, "panel", Math.min(12, board.cell * 0.6));
    for (const thread of view.blamed.map((number) => number - start)) {
      if (thread >= 0 && thread < view.blockThreads) board.mark(layout.box(thread), "bad", 8);
    }

    byId("block-title").textContent = `Block ${point(indexOf(view.block, view.launch.grid))}`;
    const warps = plural(Math.ceil(view.blockThreads / WARP), "warp");
    byId("block-caption").textContent =
      `${dimensions(view.launch.block)} threads in ${warps}; ${idle ? count(idle) : "none"} idle.` +
      (layout.depth > 1 ? " One tile for each z." : "");
  }
}

/**
 * Draws a line wherever two neighbouring cells of `part` belong to different groups.
 * @param {Board} board
 * @param {Layout} layout
 * @param {Box} part
 * @param {(cell: number) => number} groupOf
 */
function drawBorders(board, layout, [left, top, columns, rows], groupOf) {
  const groupAt = (/** @type {number} */ x, /** @type {number} */ y) => {
    const cell = x < left + columns && y < top + rows && x >= left && y >= top ? layout.at(x, y) : -1;
    return cell < 0 ? undefined : groupOf(cell);
  };
  for (let y = top; y <= top + rows; y++) {
    for (let x = left; x <= left + columns; x++) {
      const group = groupAt(x, y);
      if (group !== groupAt(x - 1, y)) board.outline([x, y, 0, 1], "line");
      if (group !== groupAt(x, y - 1)) board.outline([x, y, 1, 0], "line");
    }
  }
}
