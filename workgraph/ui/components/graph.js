// Adds zoom, pan and selection to the Graphviz chart that shares a frame with this component.
// Zoom and pan edit the viewBox, and selection sets classes, so neither needs a new layout.

const LARGEST_FIT = 1.3 // pixels per point: a plan of three tasks should not fill the frame
const SMALLEST_FIT = 0.45 // a picture that would be smaller opens on a part that can be read
const READABLE = 0.75
const DRAG_PIXELS = 4
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.closest(".st-key-wg-graph")
  const graph = (frame.workgraph ??= attach(frame))
  graph.report = (node) => setTriggerValue("click", node ?? -1)
  graph.show(data)
}

function attach(frame) {
  const graph = { selected: null }
  const map = frame.querySelector(".wg-map")
  let svg, whole, camera // the camera is a centre and a scale, or null while the picture is fitted to the frame

  function fitted() {
    const scale = Math.min(frame.clientWidth / whole.width, frame.clientHeight / whole.height, LARGEST_FIT)
    return { x: whole.width / 2, y: whole.height / 2, scale }
  }

  function aim() {
    if (!svg || !frame.clientWidth) return
    const { x, y, scale } = camera ?? fitted()
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale]
    const seen = { x: x - width / 2, y: y - height / 2, width, height }
    svg.setAttribute("viewBox", Object.values(seen).join(" "))
    for (const side in seen) map.lastChild.setAttribute(side, seen[side])
    map.style.display = width < whole.width - 1 || height < whole.height - 1 ? "" : "none"
  }

  // Puts a point of the picture in the middle, as far as that does not bring empty space into the frame.
  function centreOn({ x, y }, scale) {
    const within = (at, size, seen) => (seen >= size ? size / 2 : Math.min(Math.max(at, seen / 2), size - seen / 2))
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale]
    camera = { x: within(x, whole.width, width), y: within(y, whole.height, height), scale }
    aim()
  }

  function pan(dx, dy) {
    const { x, y, scale } = camera ?? fitted()
    camera = { x: x - dx / scale, y: y - dy / scale, scale }
    aim()
  }

  function offset(clientX, clientY) {
    const box = frame.getBoundingClientRect()
    return [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2]
  }

  function zoom(factor, [dx, dy] = [0, 0]) {
    pan(-dx, -dy)
    camera.scale = Math.min(4, Math.max(fitted().scale / 2, camera.scale / factor))
    pan(dx, dy)
  }

  function bringIntoView(node) {
    const box = node.getBoundingClientRect()
    const [dx, dy] = offset(box.left + box.width / 2, box.top + box.height / 2)
    const hidden = Math.abs(dx) > frame.clientWidth / 2 || Math.abs(dy) > frame.clientHeight / 2
    const { scale } = camera ?? fitted()
    if (hidden || scale < SMALLEST_FIT) centreOn(middleOf(node), Math.max(scale, READABLE))
  }

  function select(node, reveal) {
    graph.selected = node
    const element = svg?.querySelector(`#n${node}`)
    if (svg) light(svg, element ? node : null)
    if (element && reveal && frame.clientWidth) bringIntoView(element)
  }

  function adoptNewChart() {
    const found = frame.querySelector(".stGraphVizChart svg:has(.graph)")
    if (!found || found === svg || !frame.clientWidth) return // behind another tab, nothing can be measured
    const { width, height } = found.viewBox.baseVal
    // After a small edit the picture is much the same, and the user keeps their place in it.
    if (!whole || Math.abs(width / whole.width - 1) + Math.abs(height / whole.height - 1) > 0.15) camera = null
    svg = found
    whole = { width, height }
    const nodes = [...svg.querySelectorAll(".node")]
    map.setAttribute("viewBox", `0 0 ${width} ${height}`)
    map.firstChild.setAttribute("d", nodes.map(middleOf).map(({ x, y }) => `M${x - 70} ${y - 22}h140v44h-140z`).join(""))
    const start = svg.querySelector(".in_cycle") ?? svg.querySelector(".critical")
    if (!camera && nodes.length && fitted().scale < SMALLEST_FIT) centreOn(middleOf(start ?? nodes[0]), READABLE)
    aim()
    select(graph.selected, true)
  }

  graph.show = ({ selected }) => {
    if (selected !== graph.told) select(selected, selected !== graph.selected)
    graph.told = selected
  }

  frame.tabIndex = 0
  frame.setAttribute("aria-label", "Task graph. Arrow keys pan, plus and minus zoom.")
  frame.addEventListener("keydown", (event) => {
    if (!svg) return
    if (ARROWS[event.key]) pan(...ARROWS[event.key].map((step) => step * -60))
    else if ("+=-".includes(event.key)) zoom(event.key === "-" ? 1.43 : 0.7)
    else return
    event.preventDefault()
  })
  frame.addEventListener(
    "wheel",
    (event) => {
      if (!svg) return
      event.preventDefault()
      zoom(Math.exp(Math.max(-100, Math.min(100, event.deltaY)) / 400), offset(event.clientX, event.clientY))
    },
    { passive: false },
  )

  let press = null
  frame.addEventListener("pointerdown", (event) => {
    if (svg?.contains(event.target) && event.button === 0) press = { x: event.clientX, y: event.clientY, moved: false }
  })
  frame.addEventListener("pointermove", (event) => {
    if (!press || !event.buttons) return
    const [dx, dy] = [event.clientX - press.x, event.clientY - press.y]
    if (!press.moved && Math.hypot(dx, dy) < DRAG_PIXELS) return
    frame.setPointerCapture(event.pointerId)
    press = { x: event.clientX, y: event.clientY, moved: true }
    pan(dx, dy)
  })
  frame.addEventListener("click", (event) => {
    const [dragged, action] = [press?.moved, event.target.dataset?.zoom]
    press = null
    if (!svg || dragged) return
    if (action === "fit") (camera = null), aim()
    else if (action) zoom(Number(action))
    else if (map.contains(event.target)) {
      centreOn(new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse()), camera.scale)
    } else if (svg.contains(event.target)) {
      const element = event.target.closest(".node")
      const node = element ? Number(element.id.slice(1)) : null
      if (node === graph.selected) return
      select(node, false)
      graph.report(node)
    }
  })

  new MutationObserver(adoptNewChart).observe(frame, { childList: true, subtree: true })
  new ResizeObserver(() => (adoptNewChart(), aim())).observe(frame)
  adoptNewChart()
  return graph
}

function middleOf(node) {
  const { x, y, width, height } = node.getBBox()
  return new DOMPoint(x + width / 2, y + height / 2).matrixTransform(node.parentNode.transform.baseVal.consolidate().matrix)
}

// Dims all but the node, what it waits for, what waits for it, and its rivals. An edge's id is "e" + start-end-kind.
function light(svg, node) {
  svg.classList.toggle("wg-dimmed", node !== null)
  for (const element of svg.querySelectorAll(".wg-lit")) element.classList.remove("wg-lit", "wg-selected")
  if (node === null) return
  const edges = [...svg.querySelectorAll(".edge")].map((element) => {
    const [start, end] = element.id.slice(1).split("-").map(Number)
    return { element, start, end, rivalry: element.id.endsWith("conflict") }
  })
  const lit = new Set([node])
  for (const [from, to] of [["start", "end"], ["end", "start"]]) {
    const leaving = new Map()
    for (const edge of edges) leaving.get(edge[from])?.push(edge) ?? leaving.set(edge[from], [edge])
    const reached = new Set([node])
    for (const here of reached) {
      for (const edge of leaving.get(here) ?? []) {
        if (edge.rivalry && here !== node) continue
        edge.element.classList.add("wg-lit")
        lit.add(edge[to])
        if (!edge.rivalry) reached.add(edge[to])
      }
    }
  }
  for (const each of lit) svg.querySelector(`#n${each}`).classList.add("wg-lit")
  svg.querySelector(`#n${node}`).classList.add("wg-selected")
}
