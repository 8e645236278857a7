"""Navigation. Start it with `make app`, `zoe app` or `streamlit run app.py`."""

import streamlit as st


def main() -> None:
    st.navigation(
        {
            "Start": [
                st.Page("pages/overview.py", title="Overview", default=True),
                st.Page("pages/corpora.py", title="Corpora"),
            ],
            "Audit": [st.Page("pages/position.py", title="Position")],
            "Fix": [
                st.Page("pages/train.py", title="Train"),
                st.Page("pages/runs.py", title="Runs"),
                st.Page("pages/compare.py", title="Compare"),
            ],
        }
    ).run()


# As a plain script beside `pages/`, a direct link to a page would bypass this file.
app = st.App(main)
