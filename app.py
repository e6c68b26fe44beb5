"""The dashboard: `streamlit run app.py`."""

from workgraph.ui.page import show_page

show_page()
