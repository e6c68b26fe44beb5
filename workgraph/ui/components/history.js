// Stores the draft and its undo history in this tab, for browser.js to hand to the next session.

let full = false

export default function ({ data, setStateValue }) {
  let failed = false
  try {
    sessionStorage.removeItem("workgraph.draft") // an older draft must not come back as if it were this one
    if (data.history) sessionStorage.setItem("workgraph.draft", data.history)
  } catch {
    failed = true // the storage is full, or switched off
  }
  if (failed !== full) setStateValue("full", (full = failed))
}
