"""The dashboard: `streamlit run app.py`."""

import streamlit as st

from workgraph.ui.application import MIDDLEWARE, lifespan
from workgraph.ui.page import show_page

app = st.App(show_page, middleware=MIDDLEWARE, lifespan=lifespan)
