// Puts the cursor into the text box that `data.box` selects. The browser may build that box a moment after this runs.

export default function ({ data }) {
  const focus = () => {
    const box = document.querySelector(data.box)
    if (box) observer.disconnect()
    box?.focus()
  }
  const observer = new MutationObserver(focus)
  observer.observe(document.body, { childList: true, subtree: true })
  focus()
  return () => observer.disconnect()
}
