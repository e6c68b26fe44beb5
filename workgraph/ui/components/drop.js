// Sends the files that are dropped anywhere on the page, or picked in pickers.html, with their folders. See uploads.py.

const LONG_PASTE = 2_000_000 // characters; a text box would freeze the tab while it lays out more

let waiting = null // the last files that were sent, until the server says that it has them
let send

export default function ({ data, setStateValue }) {
  if (waiting?.number === data.taken) waiting = null
  if (!waiting) document.body.classList.remove("wg-sending")
  send = () => setStateValue("sent", waiting)
  if (waiting) send() // to a new session, or to the component that took the last one's place

  const isSkipped = (name) => data.skipped.includes(name)
  const mayHoldPlan = (name) => data.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix))

  // `finding` promises a list of [path, file].
  async function upload(finding) {
    document.body.classList.add("wg-sending")
    const sent = { number: Date.now(), size: 0, files: [] }
    try {
      const found = await finding
      sent.size = found.reduce((sum, [, file]) => sum + file.size, 0)
      if (sent.size <= data.most) for (const [path, file] of found) sent.files.push([path, await base64(file)])
    } catch (error) {
      sent.unreadable = error.message
    }
    waiting = sent
    send()
  }

  async function walk(entry) {
    if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]]
    const inside = await entriesOf(entry)
    if (inside.some(({ name }) => name === "pyvenv.cfg")) return []
    const wanted = inside.filter(({ isFile, name }) => (isFile ? mayHoldPlan(name) : !isSkipped(name)))
    return (await Promise.all(wanted.map(walk))).flat()
  }

  // A folder that is dropped alone may have any name.
  async function dropped(items) {
    const found = items.map(([entry, file]) => {
      if (!entry?.isDirectory) return [[file.name, file]]
      return items.length > 1 && isSkipped(entry.name) ? [] : walk(entry)
    })
    return (await Promise.all(found)).flat()
  }

  function picked(files) {
    const paths = files.map((file) => [file.webkitRelativePath || file.name, file])
    const environments = paths.flatMap(([path]) => path.match(/^.*\/(?=pyvenv\.cfg$)/) ?? [])
    const isWanted = (path) =>
      mayHoldPlan(path) && !path.split("/").slice(1, -1).some(isSkipped) && !environments.some((at) => path.startsWith(at))
    return paths.filter(([path]) => !path.includes("/") || isWanted(path))
  }

  const showTarget = (shown) => document.body.classList.toggle("wg-dragging", shown)
  window.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return
    event.preventDefault()
    showTarget(true)
  }
  window.ondragleave = (event) => event.relatedTarget || showTarget(false)
  window.ondrop = (event) => {
    showTarget(false)
    const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file")
    if (!items.length) return
    event.preventDefault()
    upload(dropped(items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])))
  }
  window.onchange = ({ target }) => {
    if (!target.closest(".wg-pickers") || !target.files.length) return
    upload(picked([...target.files]))
    target.value = "" // so that the same file can be picked again
  }
  document.onpaste = (event) => {
    const text = event.target.closest(".st-key-pasted") ? event.clipboardData.getData("text/plain") : ""
    if (text.length < LONG_PASTE) return
    event.preventDefault()
    upload([[data.pasted, new Blob([text])]])
  }
}

// A reader gives a large folder's entries in batches.
async function entriesOf(folder) {
  const [reader, entries] = [folder.createReader(), []]
  for (;;) {
    const batch = await new Promise((...ends) => reader.readEntries(...ends))
    if (!batch.length) return entries
    entries.push(...batch)
  }
}

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(",").at(-1).replace("data:", ""))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(file)
  })
}
