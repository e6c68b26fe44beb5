// Saves a file that the server has sent, once, and says so.

export default function ({ data, setTriggerValue }) {
  if (window.workgraphSaved === data.token) return
  window.workgraphSaved = data.token
  const link = document.createElement("a")
  link.href = URL.createObjectURL(new Blob([data.text]))
  link.download = data.name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
  setTriggerValue("saved", data.token)
}
