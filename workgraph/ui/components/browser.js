// Keeps the draft in this tab's own storage and its link in the address bar, and hands both to a new session.

const DRAFT = "workgraph.draft"
const PLACE = "workgraph.place"

export default function ({ data, setStateValue }) {
  const page = (window.workgraphPage ??= { greetings: 0, full: false })

  function greet() {
    page.token = data.token
    setStateValue("greeting", {
      token: data.token,
      number: ++page.greetings,
      fragment: location.hash,
      kept: attempt(() => sessionStorage.getItem(DRAFT)) ?? null,
      place: attempt(() => JSON.parse(sessionStorage.getItem(PLACE))) ?? null,
    })
  }

  window.onhashchange = greet
  if (page.token !== data.token) return greet()
  if (!data.greeted || !data.place) return

  const wanted = location.pathname + data.link
  if (location.pathname + location.search + location.hash !== wanted) history.replaceState(history.state, "", wanted)

  attempt(() => sessionStorage.setItem(PLACE, JSON.stringify(data.place)))
  if (page.kept === data.kept) return
  page.kept = data.kept
  const stored = attempt(() => {
    sessionStorage.removeItem(DRAFT) // an older draft must not come back as if it were this one
    if (data.kept) sessionStorage.setItem(DRAFT, data.kept)
    return true
  })
  if (page.full === !!stored) setStateValue("full", (page.full = !stored))
}

// Storage may be full, or switched off.
function attempt(action) {
  try {
    return action()
  } catch {
    return undefined
  }
}
