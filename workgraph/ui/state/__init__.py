"""What a browser tab has open, apart from how it is drawn. Nothing here imports Streamlit."""
