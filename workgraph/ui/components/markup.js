// Shows `data.html`, which our templates have escaped. See `show_trusted` in markup.py.

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".wg-markup")
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html
}
