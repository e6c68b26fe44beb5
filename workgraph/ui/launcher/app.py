"""What `workgraph serve` runs. It stands alone because Streamlit puts its folder on the import path."""

import streamlit as st

from workgraph.ui.application import MIDDLEWARE, lifespan
from workgraph.ui.page import show_page

app = st.App(show_page, middleware=MIDDLEWARE, lifespan=lifespan)
