// A table in which every cell is a text box of the browser's own, so that no key can fall between two cells.
// What is typed waits in the tab's storage until the server has taken it. See tabs/tables.py.

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }
const FIRST_ROWS = 30 // a new table shows these a frame ahead of the rest
const ON_SEVERAL_LINES = ["check", "description"]

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".wg-sheet")
  const table = (root.table ??= new Table(root, `workgraph.cells.${data.section}`))
  table.update(data, (cells) => setStateValue("cells", cells))
}

class Table {
  waiting = [] // cells that have been left, and that the server has not taken yet
  typing = null // the cell that is being typed in, once it has changed
  sent = 0 // the number of the last cell that this table has sent

  constructor(root, storageKey) {
    Object.assign(this, { root, storageKey, head: root.firstElementChild, body: root.lastElementChild })
    try {
      this.waiting = JSON.parse(sessionStorage.getItem(storageKey)) ?? []
    } catch {} // the storage is switched off
    root.oninput = ({ target }) => this.typed(target)
    root.onkeydown = (event) => event.target.isContentEditable && !event.isComposing && this.pressed(event)
    root.onpaste = (event) => event.target.closest("[role=textbox]") && this.pasted(event)
    root.onmousedown = (event) => {
      if (!event.target.isContentEditable || event.target === document.activeElement) return
      event.preventDefault() // as in a spreadsheet, the first click selects all that the cell holds
      event.target.focus()
    }
    root.addEventListener("focusin", ({ target }) => target.isContentEditable && this.entered(target))
    root.addEventListener("focusout", () => this.commit())
  }

  update(data, send) {
    Object.assign(this, { data, send })
    this.waiting = this.waiting.filter((cell) => cell.number > data.taken)
    this.root.ariaLabel = data.section
    this.root.style.setProperty("--columns", data.columns.map(({ width }) => `${width}px`).join(" "))
    fit(this.head, data.columns.length, () => element("columnheader"))
    data.columns.forEach(({ name, help }, at) => Object.assign(this.head.children[at], { textContent: name, title: help }))
    const rows = this.body.childElementCount ? data.rows : data.rows.slice(0, FIRST_ROWS)
    if (rows.length < data.rows.length) requestAnimationFrame(() => setTimeout(() => this.update(this.data, this.send)))
    fit(this.body, rows.length, () => element("row"))
    rows.forEach((_, row) => this.draw(row))
    if (!this.body.querySelector("[tabindex='0']")) this.box(0, 0)?.setAttribute("tabindex", 0)
    this.flush()
  }

  draw(row) {
    const { index, id, cells } = this.data.rows[row]
    const waiting = this.waiting.filter((cell) => cell.index === index && cell.epoch === this.data.epoch)
    fit(this.body.children[row], cells.length, newCell)
    cells.forEach((value, column) => {
      const [box, field] = [this.box(row, column), this.data.columns[column].name]
      const unconfirmed = waiting.findLast((cell) => cell.field === field)
      const [text, fault] = unconfirmed ? [unconfirmed.text] : [value].flat()
      if (box.place?.id !== id || box.place.field !== field) box.ariaLabel = `${field} of ${id}`
      box.place = { row, column, id, field }
      if (box.fault !== fault) showFault(box, fault)
      if (box === this.typing?.box || box.textContent === text) return
      box.textContent = text
      if (box === document.activeElement) getSelection().selectAllChildren(box)
    })
  }

  box(row, column) {
    return this.body.children[row]?.children[column]?.firstChild
  }

  cellFor(box, text) {
    const { plan, epoch, rows, taken } = this.data
    const number = Math.max(Date.now(), taken + 1, (this.waiting.at(-1)?.number ?? 0) + 1)
    return { number, plan, epoch, index: rows[box.place.row].index, id: box.place.id, field: box.place.field, text }
  }

  // Tab goes along the row and then out of the table, rather than through thousands of cells.
  entered(box) {
    for (const other of this.body.querySelectorAll("[tabindex='0']")) other.tabIndex = -1
    for (const cell of box.closest("[role=row]").children) cell.firstChild.tabIndex = 0
    getSelection().selectAllChildren(box)
  }

  typed(box) {
    this.typing ??= { box, cell: this.cellFor(box) }
    this.typing.cell.text = box.innerText
    this.store()
  }

  commit() {
    if (this.typing) this.waiting.push(this.typing.cell)
    this.typing = null
    this.flush()
  }

  flush() {
    this.store()
    const last = this.waiting.at(-1)?.number
    if (last > this.sent) this.send(this.waiting), (this.sent = last)
  }

  store() {
    const cells = this.typing ? [...this.waiting, this.typing.cell] : this.waiting
    try {
      sessionStorage.setItem(this.storageKey, JSON.stringify(cells))
    } catch {} // the storage is full, or switched off
  }

  pressed(event) {
    const { key, target: box } = event
    const [down, right] = key === "Enter" ? [1, 0] : (MOVES[key] ?? [])
    const movesCaret = key !== "Enter" && !isAllSelected(box) && (right || box.textContent.includes("\n"))
    if (key === "F2") getSelection().collapseToEnd()
    if (key === "Escape") {
      this.typing = null
      this.draw(box.place.row)
      this.store()
    }
    if (down === undefined || event.shiftKey || movesCaret) return
    event.preventDefault()
    this.commit()
    const next = this.box(box.place.row + down, box.place.column + right) ?? box
    next.focus()
    getSelection().selectAllChildren(next)
  }

  // Cells that were copied from a spreadsheet fill the table from here, down and to the right.
  pasted(event) {
    const box = event.target.closest("[role=textbox]")
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "")
    const isBlock = text.includes("\t") || (text.includes("\n") && !ON_SEVERAL_LINES.includes(box.place.field))
    if (!isBlock || !isAllSelected(box)) return
    event.preventDefault()
    this.commit()
    for (const [down, values] of spreadsheetRows(text).entries()) {
      for (const [right, value] of values.entries()) {
        const target = this.box(box.place.row + down, box.place.column + right)
        if (target) this.waiting.push(this.cellFor(target, (target.textContent = value)))
      }
    }
    this.flush()
  }
}

// A spreadsheet puts tabs between cells, and quotes round a cell that holds a line break.
function spreadsheetRows(text) {
  const rows = [[]]
  for (const [, quoted, plain, end] of `${text}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r?\n)/g)) {
    rows.at(-1).push(plain ?? quoted.replaceAll('""', '"'))
    if (end !== "\t") rows.push([])
  }
  return rows
}

function isAllSelected(box) {
  return getSelection().toString().trim() === box.textContent.trim()
}

function showFault(box, fault) {
  Object.assign(box, { fault, ariaInvalid: fault ? "true" : null })
  box.nextSibling?.remove()
  if (fault) box.after(Object.assign(element("alert"), { className: "wg-fault", textContent: fault }))
}

// Elements are reused, so that the focus and the scroll position stay as they are.
function fit(parent, count, create) {
  for (let surplus = parent.childElementCount - count; surplus > 0; surplus--) parent.lastChild.remove()
  for (let lacking = count - parent.childElementCount; lacking > 0; lacking--) parent.append(create())
}

function element(role) {
  return Object.assign(document.createElement("div"), { role })
}

function newCell() {
  const cell = element("cell")
  cell.append(Object.assign(element("textbox"), { contentEditable: "plaintext-only", spellcheck: false, tabIndex: -1 }))
  return cell
}
