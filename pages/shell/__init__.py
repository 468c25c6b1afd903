"""The Streamlit host: the live component, its socket, and what each tab has uploaded."""
