// Adds zoom, pan, selection and folding to the Graphviz chart that shares a frame with this component.
// Zoom and pan edit the viewBox, and selection sets classes, so neither needs a new layout.

const LARGEST_FIT = 1.25 // pixels per point: a plan of three tasks should not fill the frame
const READABLE = 0.92 // labels of 12 points are 11 pixels
const DRAG_PIXELS = 4
const ZOOM_STEP = 1.4
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.closest(".st-key-wg-graph")
  frame.workgraph ??= attach(frame)
  frame.workgraph(data, setTriggerValue)
}

// The chart, and the data that tells what its boxes stand for, arrive apart and in either order.
function attach(frame) {
  const camera = makeCamera(frame)
  let newest, report, svg, shown // `shown` is the latest data that was about `svg`
  let refocus = null // the box that had the keyboard's focus when its chart was replaced

  function update() {
    if (!frame.clientWidth) return // behind another tab, nothing can be measured
    const top = frame.getBoundingClientRect().top + frame.closest("[data-testid=stMain]").scrollTop
    frame.style.setProperty("--top", `${Math.round(top)}px`)
    const chart = frame.querySelector(".stGraphVizChart svg:has(.graph)")
    if (chart?.querySelector(".graph > title").textContent !== newest.name) return camera.aim()
    const [before, fresh] = [shown, chart !== svg]
    svg = chart
    shown = newest
    if (fresh) adopt(before)
    const selected = boxOf(shown.selected)
    light(svg, selected, shown.boxes)
    if (selected && shown.found && (fresh || shown.selected !== before.selected)) {
      camera.centre(selected, neighboursOf(svg, selected))
    } else if (!selected && before?.selected && before.found && camera.fitted().scale >= READABLE) {
      camera.fit()
    }
    camera.aim()
    askForABetterFit()
  }

  function boxOf(id) {
    const at = shown.boxes.findIndex((box) => box.id === id)
    return svg.querySelector(at < 0 ? `#f${shown.openFolds.indexOf(id)}` : `#n${at}`)
  }

  function idOf(box) {
    const at = Number(box.id.slice(1))
    return box.matches(".cluster") ? shown.openFolds[at] : shown.boxes[at].id
  }

  function adopt(before) {
    for (const element of svg.querySelectorAll(".node, .cluster")) {
      const words = [...element.querySelectorAll("text")].map((text) => text.textContent).join(" ")
      element.setAttribute("role", "button")
      element.setAttribute("aria-label", words)
      element.setAttribute("tabindex", "0")
      if (element.matches(".fold, .cluster")) element.setAttribute("aria-expanded", element.matches(".cluster"))
    }
    const sameBoxes = String(before?.boxes.map((box) => box.id)) === String(shown.boxes.map((box) => box.id))
    const start = boxOf(shown.lastOpened) ?? svg.querySelector(".error") ?? svg.querySelector(".critical, .node")
    camera.take(svg, sameBoxes, start)
    boxOf(refocus)?.focus({ preventScroll: true })
    refocus = null
  }

  function askForABetterFit() {
    if (!shown.frame) return
    const size = [frame.clientWidth, frame.clientHeight]
    const ratios = size.map((side, at) => side / shown.frame[at])
    const cramped = camera.fitted().scale < READABLE && Math.min(...ratios) < 0.99
    const roomy = Math.max(...ratios) > 1.25 && svg.querySelector(".fold")
    if ((cramped || roomy) && String(size) !== frame.dataset.asked) report("frame", size)
    frame.dataset.asked = cramped || roomy ? size : ""
  }

  function activate(target) {
    const element = target.closest(".node:not(.missing), .cluster")
    if (!element) return shown.selected === null || report("click", { task: null })
    if (element.matches(".fold, .cluster")) return report("click", { fold: idOf(element) })
    outline(svg, element)
    report("click", { task: idOf(element) })
  }

  frame.tabIndex = 0
  frame.setAttribute("role", "group")
  frame.setAttribute("aria-label", "Task graph. Tab moves between boxes, arrow keys pan, plus and minus zoom.")
  frame.addEventListener("keydown", (event) => {
    if (!svg || event.ctrlKey || event.metaKey) return
    if (ARROWS[event.key]) camera.pan(...ARROWS[event.key].map((step) => step * 60))
    else if ("+=-".includes(event.key)) camera.zoom(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP)
    else if (["Enter", " "].includes(event.key) && svg.contains(event.target)) {
      if (event.target.matches(".fold, .cluster")) refocus = idOf(event.target)
      activate(event.target)
    } else return
    event.preventDefault()
  })
  frame.addEventListener("focusin", (event) => {
    if (event.target.matches(".node:focus-visible")) camera.reveal(event.target)
  })
  frame.addEventListener(
    "wheel",
    (event) => {
      if (!svg?.contains(event.target)) return
      event.preventDefault()
      camera.zoom(Math.exp(Math.max(-100, Math.min(100, -event.deltaY)) / 400), event)
    },
    { passive: false },
  )

  let press = null
  frame.addEventListener("pointerdown", (event) => {
    press = svg?.contains(event.target) && event.button === 0 ? { x: event.clientX, y: event.clientY } : null
  })
  frame.addEventListener("pointermove", (event) => {
    if (!press || !event.buttons) return
    const [dx, dy] = [event.clientX - press.x, event.clientY - press.y]
    if (!press.moved && Math.hypot(dx, dy) < DRAG_PIXELS) return
    frame.setPointerCapture(event.pointerId)
    press = { x: event.clientX, y: event.clientY, moved: true }
    camera.pan(dx, dy)
  })
  frame.addEventListener("click", (event) => {
    const [dragged, action] = [press?.moved, event.target.dataset.zoom]
    press = null
    if (!svg || dragged) return
    if (action === "fit") camera.fit()
    else if (action) camera.zoom(action === "in" ? ZOOM_STEP : 1 / ZOOM_STEP)
    else if (event.target.closest(".wg-map")) camera.jump(event)
    // An open fold closes at its name, and not at a click that just missed a box inside it.
    else if (svg.contains(event.target)) activate(event.target.matches(".cluster path") ? svg : event.target)
  })

  new MutationObserver(update).observe(frame, { childList: true, subtree: true })
  new ResizeObserver(update).observe(frame)
  return (data, setTriggerValue) => {
    newest = data
    report = setTriggerValue
    update()
  }
}

// What part of the picture the frame shows, and the small map that says so. Lengths are in the picture's points.
function makeCamera(frame) {
  const map = frame.querySelector(".wg-map")
  let svg, whole
  let aimed = null // a centre and a scale, or null while the picture is fitted to the frame

  const scaleFor = (width, height) => Math.min(frame.clientWidth / width, frame.clientHeight / height, LARGEST_FIT)
  const fitted = () => ({ x: whole.width / 2, y: whole.height / 2, scale: scaleFor(whole.width, whole.height) })
  const now = () => aimed ?? fitted()

  function aim(at = aimed) {
    aimed = at
    if (!svg || !frame.clientWidth) return
    const { x, y, scale } = now()
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale]
    const seen = { x: x - width / 2, y: y - height / 2, width, height }
    svg.setAttribute("viewBox", Object.values(seen).join(" "))
    for (const side in seen) map.lastChild.setAttribute(side, seen[side])
    map.style.display = width < whole.width - 1 || height < whole.height - 1 ? "" : "none"
  }

  // Puts a point in the middle, as far as that does not bring empty space into the frame.
  function aimWithin({ x, y }, scale) {
    const within = (at, size, seen) => (seen >= size ? size / 2 : Math.min(Math.max(at, seen / 2), size - seen / 2))
    const [width, height] = [frame.clientWidth / scale, frame.clientHeight / scale]
    aim({ x: within(x, whole.width, width), y: within(y, whole.height, height), scale })
  }

  function pan(dx, dy) {
    const { x, y, scale } = now()
    aim({ x: x - dx / scale, y: y - dy / scale, scale })
  }

  return {
    aim,
    fitted,
    pan,
    fit: () => aim(null),

    // A picture too large to read opens on `start`. With the same boxes as the last, the user keeps their place.
    take(chart, sameBoxes, start) {
      const { width, height } = chart.viewBox.baseVal
      svg = chart
      whole = { width, height }
      map.setAttribute("viewBox", `0 0 ${width} ${height}`)
      const outlines = [...svg.querySelectorAll(".node")].map(boundsOf)
      const path = outlines.map(({ x, y, width, height }) => `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`)
      map.firstChild.setAttribute("d", path.join(""))
      if (sameBoxes) return
      if (fitted().scale >= READABLE) return aim(null)
      // Of an open fold that is larger than the frame, its top left corner.
      const part = boundsOf(start)
      const overflow = (size, seen) => Math.max(0, size + 20 - seen / READABLE) / 2
      const x = part.x - overflow(part.width, frame.clientWidth)
      aimWithin({ x, y: part.y - overflow(part.height, frame.clientHeight) }, READABLE)
    },

    // The box in the very middle, unless its neighbours would then be out of sight or too small to read.
    centre(box, neighbours) {
      const { x, y } = boundsOf(box)
      const all = [box, ...neighbours].map(boundsOf)
      const width = Math.max(...all.map((each) => 2 * Math.abs(each.x - x) + each.width))
      const height = Math.max(...all.map((each) => 2 * Math.abs(each.y - y) + each.height))
      const scale = scaleFor(width + 16, height + 16)
      aim(scale < READABLE && fitted().scale >= READABLE ? null : { x, y, scale: Math.max(scale, READABLE) })
    },

    reveal(box) {
      const [inner, outer] = [box.getBoundingClientRect(), frame.getBoundingClientRect()]
      const hidden = inner.left < outer.left || inner.right > outer.right || inner.top < outer.top || inner.bottom > outer.bottom
      if (hidden) aimWithin(boundsOf(box), now().scale)
    },

    // About the pointer, if there is one.
    zoom(factor, pointer) {
      const { left, top, width, height } = frame.getBoundingClientRect()
      const [dx, dy] = pointer ? [pointer.clientX - left - width / 2, pointer.clientY - top - height / 2] : [0, 0]
      pan(-dx, -dy)
      aimed.scale = Math.min(4, Math.max(fitted().scale / 2, aimed.scale * factor))
      pan(dx, dy)
    },

    jump({ clientX, clientY }) {
      aimWithin(new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM().inverse()), now().scale)
    },
  }
}

// The middle of an element, and its size.
function boundsOf(element) {
  const { x, y, width, height } = element.getBBox()
  const { matrix } = element.closest(".graph").transform.baseVal.consolidate()
  const middle = new DOMPoint(x + width / 2, y + height / 2).matrixTransform(matrix)
  return { x: middle.x, y: middle.y, width: width * matrix.a, height: height * matrix.d }
}

// An edge's id is "e" + start-end-kind.
function endsOf(svg, edge) {
  return edge.id.slice(1).split("-", 2).map((at) => svg.getElementById(`n${at}`))
}

function neighboursOf(svg, box) {
  return [...svg.querySelectorAll(".edge")].map((edge) => endsOf(svg, edge)).filter((ends) => ends.includes(box)).flat()
}

function outline(svg, selected) {
  for (const box of svg.querySelectorAll(".node")) box.classList.toggle("wg-selected", box === selected)
}

// Dims all but the selected task and what is related to it.
function light(svg, selected, boxes) {
  svg.classList.toggle("wg-dimmed", Boolean(selected))
  outline(svg, selected)
  boxes.forEach(({ lit }, at) => svg.getElementById(`n${at}`).classList.toggle("wg-lit", lit))
  for (const edge of svg.querySelectorAll(".edge")) {
    edge.classList.toggle("wg-lit", endsOf(svg, edge).every((end) => end?.matches(".wg-lit")))
  }
}
