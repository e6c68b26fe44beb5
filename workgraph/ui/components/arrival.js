// A login ends on the bare address, so the link that someone came with waits in this tab's storage for browser.js.

export default function () {
  function remember() {
    const link = location.search + location.hash
    try {
      if (link) sessionStorage.setItem("workgraph.arrival", link)
    } catch {
      // Storage may be full, or switched off. The link then has to be opened again after the login.
    }
  }

  window.onhashchange = remember
  remember()
}
