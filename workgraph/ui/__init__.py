"""The Streamlit page. `page.show_page` draws it from the `Session`, top to bottom, on every run."""
