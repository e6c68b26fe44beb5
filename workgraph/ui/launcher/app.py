"""What `workgraph serve` runs. It stands alone because Streamlit puts its folder on the import path."""

from workgraph.ui.page import show_page

show_page()
