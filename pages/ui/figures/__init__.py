"""Data in, a Plotly figure out. Nothing here imports Streamlit."""
