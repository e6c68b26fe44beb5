// Keeps the address and this tab's own storage in step with the session, and hands both to a new session.
// See state/arrival.py.

const HISTORY = "workgraph.draft" // see history.js
const PLACE = "workgraph.place"
const TYPED = "workgraph.typed"
const ARRIVAL = "workgraph.arrival" // see arrival.js
const BOXES = ":is(.stTextArea, .stTextInput) :is(textarea, input)"
const LONGEST_TYPED = 700_000 // characters; more would crowd the draft out of the storage
const LONG_GREETING = 50_000

export default function ({ data, setStateValue }) {
  const page = (window.workgraphPage ??= startWatching())

  page.greet = () => {
    const arrival = read(ARRIVAL)
    write(ARRIVAL, null)
    const resumed = arrival && !address()
    if (resumed) history.replaceState(history.state, "", location.pathname + arrival)
    if (page.greetings === 0 && (address() || read(HISTORY))) document.body.classList.add("wg-arriving")
    Object.assign(page, { token: data.token, address: address(), inStep: !!data.place })
    page.greeting = {
      token: data.token,
      number: ++page.greetings,
      query: location.search,
      fragment: location.hash,
      history: read(HISTORY),
      place: read(PLACE),
      typed: JSON.parse(read(TYPED) ?? "{}"),
      reconnected: page.wasInStep,
    }
    setStateValue("greeting", page.greeting)
  }

  // The login page can take this one's place, and its lack of boxes must not be stored as what was typed.
  const leave = () => (page.inStep = false)
  if (page.token !== data.token || address() !== page.address) return page.greet(), leave
  if (!data.place) return leave

  document.body.classList.remove("wg-arriving")
  if (data.link !== null && address() !== data.link) {
    history.replaceState(history.state, "", location.pathname + data.link)
    page.address = address()
  }
  write(PLACE, data.place)
  // Streamlit sends a component's state again with every click, so a long greeting is emptied once it has been taken.
  if (page.greeting.history?.length > LONG_GREETING) {
    setStateValue("greeting", (page.greeting = { ...page.greeting, history: null }))
  }
  // A plan that was opened from the foot of the first page would start with its verdict out of sight.
  if (page.upload !== data.upload) document.querySelector(".stMain").scrollTo(0, 0)
  Object.assign(page, { upload: data.upload, unsaved: data.unsaved, inStep: true, wasInStep: true })
  return leave
}

// Runs once for each load of the page.
function startWatching() {
  const page = { greetings: 0, wasInStep: false }
  const touched = new Set(Object.keys(JSON.parse(read(TYPED) ?? "{}")))
  let typingIn = null

  // Streamlit tells the server what is in a box only when the box is left.
  function storeTyped() {
    if (!page.inStep) return
    const boxes = [...document.querySelectorAll(BOXES)]
    const kept = boxes.filter((box) => touched.has(keyOf(box)) && box.value.length <= LONGEST_TYPED)
    write(TYPED, JSON.stringify(Object.fromEntries(kept.map((box) => [keyOf(box), box.value]))))
  }

  addEventListener("input", ({ target }) => {
    if (!target.matches(BOXES) || !keyOf(target)) return
    touched.add(keyOf(target))
    typingIn = target.matches("textarea") ? target : null
    storeTyped()
  })
  addEventListener("pagehide", storeTyped)
  document.addEventListener("visibilitychange", storeTyped)
  addEventListener("beforeunload", (event) => {
    const typing = typingIn === document.activeElement && typingIn.value
    if (!page.loggedOut && (page.unsaved || typing)) event.preventDefault()
  })
  addEventListener("workgraph:logout", () => Object.assign(page, { loggedOut: true, inStep: false }))
  // A run may end between a new link and its event, and must not write the old link over it.
  addEventListener("hashchange", () => address() !== page.address && page.greet())
  // Streamlit runs nothing when a connection comes back, and would give the next edit to a session that has no plan.
  new MutationObserver(([{ target }]) => {
    storeTyped()
    if (target.dataset.testConnectionState === "CONNECTED") page.greet()
  }).observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-connection-state"] })
  return page
}

function keyOf(box) {
  return box.closest(".stElementContainer").className.match(/st-key-(\S+)/)?.[1]
}

function address() {
  return location.search + location.hash
}

// The storage may be full, or switched off.
function read(key) {
  try {
    return sessionStorage.getItem(key)
  } catch {
    return null
  }
}

function write(key, text) {
  try {
    sessionStorage.removeItem(key)
    if (text !== null) sessionStorage.setItem(key, text)
  } catch {}
}
