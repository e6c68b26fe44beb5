// Text to copy. Streamlit's own button uses navigator.clipboard, which a server on plain HTTP does not have.

export default function ({ data, parentElement }) {
  const [box, button] = parentElement.querySelectorAll("input, textarea, button")
  if (box.value !== data.text) [box.value, button.textContent] = [data.text, "Copy"]
  box.ariaLabel = data.label
  box.onclick = () => box.select()
  button.onblur = () => (button.textContent = "Copy")
  button.onclick = () => {
    box.select()
    const copied = document.execCommand("copy")
    if (copied) button.focus()
    button.textContent = copied ? "Copied" : "Press Ctrl+C"
  }
}
