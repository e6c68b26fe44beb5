// Shows the HTML in `data.html`, which our templates have escaped. `st.html` would clean it again, one element at a time.

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".wg-markup")
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html
}
