// Saves the Graphviz charts that share a container with this component: the first in the HTML report, the last alone.

export default function ({ data, parentElement }) {
  const container = parentElement.closest(".st-key-wg-drawn")

  async function drawing(at) {
    for (let waited = 0; waited < 300; waited++) {
      const svg = [...container.querySelectorAll(".stGraphVizChart")].at(at)?.querySelector("svg:has(.graph)")
      if (svg) return new XMLSerializer().serializeToString(svg)
      await new Promise((resume) => setTimeout(resume, 100))
    }
    throw new Error("The graph was not drawn.")
  }

  for (const button of parentElement.querySelectorAll("button")) {
    button.onclick = async () => {
      const asReport = button.dataset.file === "html"
      const svg = await drawing(asReport ? 0 : -1)
      const link = document.createElement("a")
      link.href = URL.createObjectURL(new Blob([asReport ? data.report.join(svg) : svg]))
      link.download = data.stem + (asReport ? "-report.html" : ".svg")
      link.click()
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
    }
  }
}
