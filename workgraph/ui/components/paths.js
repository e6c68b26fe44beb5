// Completes the last entry of a path field from the repository's files, in a text box or a table's cell.
// The files are sent once, and all searching is done here. See path_completion.py.

const PATH_FIELD = /^(writeSet|inputs|outputs|sharedWrites)( of |$)/
const MOST_SHOWN = 8

export default function ({ data, parentElement, setStateValue }) {
  const completer = (window.workgraphPaths ??= new Completer())
  completer.theme = parentElement
  if (data.files !== null) completer.load(data.version, data.files)
  completer.isOn = Boolean(data.version && completer.version)
  if (data.has !== completer.version) setStateValue("has", completer.version)
}

class Completer {
  version = ""
  box = null // while the list is open
  chosen = -1

  constructor() {
    this.list = Object.assign(document.createElement("div"), { id: "wg-paths", className: "wg-paths" })
    Object.assign(this.list, { role: "listbox", ariaLabel: "Files of the repository" })
    this.list.onmousedown = (event) => {
      event.preventDefault() // the box keeps the focus
      if (event.target !== this.list) this.take(event.target.textContent)
    }
    // Before the box's own listeners, which would take Enter and the arrow keys for themselves.
    document.addEventListener("keydown", (event) => event.target === this.box && this.pressed(event), true)
    document.addEventListener("input", ({ target }) => this.isOn && PATH_FIELD.test(target.ariaLabel) && this.open(target))
    document.addEventListener("focusout", () => this.close())
    document.addEventListener("scroll", () => this.box && this.place(), true)
  }

  load(version, files) {
    if (version === this.version) return
    const paths = new Set()
    for (const file of files.split("\0")) {
      for (let end = file.indexOf("/"); end > 0; end = file.indexOf("/", end + 1)) paths.add(file.slice(0, end + 1))
      paths.add(file)
    }
    this.paths = [...paths].sort((one, other) => one.length - other.length)
    this.lowered = this.paths.map((path) => path.toLowerCase())
    this.version = version
  }

  // First the paths that start with what was typed, then those that hold it; of each, the shortest.
  matches(typed) {
    const [part, starting, holding] = [typed.toLowerCase(), [], []]
    for (let at = 0; at < this.paths.length && starting.length < MOST_SHOWN; at++) {
      const found = this.lowered[at].indexOf(part)
      if (found >= 0 && this.paths[at] !== typed) (found ? holding : starting).push(this.paths[at])
    }
    return [...starting, ...holding.slice(0, MOST_SHOWN)].slice(0, MOST_SHOWN)
  }

  open(box) {
    this.close()
    this.typed = (box.value ?? box.textContent).split(/[,\n]/).at(-1).trimStart()
    const paths = this.typed && isCaretAtEnd(box) ? this.matches(this.typed) : []
    if (!paths.length) return
    const option = (textContent, at) => Object.assign(document.createElement("div"), { role: "option", id: `wg-path-${at}`, textContent })
    this.list.replaceChildren(...paths.map(option))
    const theme = getComputedStyle(this.theme)
    this.list.style.color = theme.getPropertyValue("--st-text-color")
    this.list.style.background = theme.getPropertyValue("--st-background-color")
    document.body.append(this.list)
    box.setAttribute("aria-controls", this.list.id)
    Object.assign(this, { box, chosen: -1 }).place()
  }

  place() {
    const { left, top, bottom } = this.box.getBoundingClientRect()
    const { offsetWidth: width, offsetHeight: height, style } = this.list
    style.left = `${Math.max(8, Math.min(left, innerWidth - width - 8))}px`
    style.top = `${bottom + height + 8 > innerHeight ? top - height - 4 : bottom + 4}px`
  }

  close() {
    for (const name of ["aria-controls", "aria-activedescendant"]) this.box?.removeAttribute(name)
    this.box = null
    this.list.remove()
  }

  pressed(event) {
    const options = [...this.list.children]
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      this.chosen = event.key === "ArrowDown" ? (this.chosen + 1) % options.length : (this.chosen < 1 ? options.length : this.chosen) - 1
      options.forEach((option, at) => (option.ariaSelected = at === this.chosen))
      this.box.setAttribute("aria-activedescendant", options[this.chosen].id)
    } else if (["Enter", "Tab"].includes(event.key) && this.chosen >= 0) this.take(options[this.chosen].textContent)
    else if (event.key === "Escape") this.close()
    else return this.close()
    event.preventDefault()
    event.stopPropagation()
  }

  // As if it were typed, so that the box's own listeners hear of it. A folder goes on to offer what it holds.
  take(path) {
    const { box, typed } = this
    if (!isCaretAtEnd(box)) return this.close()
    if (box.isContentEditable) while (getSelection().toString().length < typed.length && extendSelection());
    else box.setSelectionRange(box.value.length - typed.length, box.value.length)
    document.execCommand("insertText", false, path)
    if (!path.endsWith("/")) this.close()
  }
}

// By one character to the left. False at the start of the box.
function extendSelection() {
  const before = getSelection().toString()
  getSelection().modify("extend", "backward", "character")
  return getSelection().toString() !== before
}

function isCaretAtEnd(box) {
  if (!box.isContentEditable) return box.selectionStart === box.value.length
  const rest = getSelection().getRangeAt(0).cloneRange()
  rest.setEnd(box, box.childNodes.length)
  return !rest.toString()
}
