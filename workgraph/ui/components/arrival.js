// What a tab remembers across a login, and what it forgets at a logout.
//
// A login ends on the bare address, so the link that someone came with waits in the tab's storage for browser.js.
// But once the page has let someone in, its address is theirs, and must not wait for whoever logs in next.

const PREFIX = "workgraph."

export default function ({ data, setTriggerValue }) {
  const before = window.workgraphAccount
  window.workgraphAccount = data.account
  if (before && before !== data.account) {
    history.replaceState(history.state, "", location.pathname)
    if (!data.keepDraft) forget()
    if (data.account) location.reload() // the connection came back under another's login
  }
  if (data.account) return
  window.onhashchange = remember
  remember()
  document.body.classList.add("wg-link-kept")
  if (data.leaving) setTriggerValue("ready", true)
}

function remember() {
  const link = location.search + location.hash
  try {
    if (link) sessionStorage.setItem(PREFIX + "arrival", link)
  } catch {
    // Storage may be full, or switched off. The link then has to be opened again after the login.
  }
}

function forget() {
  window.dispatchEvent(new Event("workgraph:logout"))
  try {
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key)
  } catch {
    // Storage is switched off, so it holds nothing.
  }
}
