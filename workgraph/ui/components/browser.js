// Keeps the draft in this tab's own storage and its link in the address bar, and hands both to a new session.

const DRAFT = "workgraph.draft"
const PLACE = "workgraph.place"
const ARRIVAL = "workgraph.arrival" // see arrival.js

export default function ({ data, setStateValue }) {
  const page = (window.workgraphPage ??= { greetings: 0, full: false })

  function greet() {
    page.token = data.token
    const arrival = attempt(() => sessionStorage.getItem(ARRIVAL))
    attempt(() => sessionStorage.removeItem(ARRIVAL))
    const resumed = arrival && !address()
    if (resumed) history.replaceState(history.state, "", location.pathname + arrival)
    page.address = address()
    if (page.greetings === 0 && (resumed || location.hash)) document.body.classList.add("wg-arriving")
    setStateValue("greeting", {
      token: data.token,
      number: ++page.greetings,
      query: location.search,
      fragment: location.hash,
      kept: attempt(() => sessionStorage.getItem(DRAFT)) ?? null,
      place: attempt(() => sessionStorage.getItem(PLACE)) ?? null,
    })
  }

  // A run may end between a new link and its event, and must not write the old link over it.
  window.onhashchange = () => address() !== page.address && greet()
  // Streamlit runs nothing when a connection comes back, and would give the next edit to a session that has no plan.
  page.reconnected ??= new MutationObserver(([{ target }]) => {
    if (target.dataset.testConnectionState === "CONNECTED") page.greet()
  })
  page.reconnected.observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-connection-state"] })
  page.greet = greet
  if (page.token !== data.token || address() !== page.address) return greet()
  if (!data.greeted) return
  document.body.classList.remove("wg-arriving")
  if (!data.place) return

  if (data.link !== null && address() !== data.link) {
    history.replaceState(history.state, "", location.pathname + data.link)
    page.address = address()
  }

  attempt(() => sessionStorage.setItem(PLACE, data.place))
  if (page.kept === data.kept) return
  page.kept = data.kept
  const stored = attempt(() => {
    sessionStorage.removeItem(DRAFT) // an older draft must not come back as if it were this one
    if (data.kept) sessionStorage.setItem(DRAFT, data.kept)
    return true
  })
  if (page.full === !!stored) setStateValue("full", (page.full = !stored))
}

function address() {
  return location.search + location.hash
}

// Storage may be full, or switched off.
function attempt(action) {
  try {
    return action()
  } catch {
    return undefined
  }
}
