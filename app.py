"""Navigation. Start it with `make app`, `zoe app` or `streamlit run app.py`."""

import sys

import streamlit as st
from starlette.middleware import Middleware

from zoe.errors import InputError
from zoe.ui import gate


def main() -> None:
    st.navigation(
        {
            "Start": [
                st.Page("pages/overview.py", title="Overview", default=True),
                st.Page("pages/corpora.py", title="Corpora"),
            ],
            "Audit": [
                st.Page("pages/lexical.py", title="Lexical priming"),
                st.Page("pages/order.py", title="Goal order"),
                st.Page("pages/position.py", title="Position"),
                st.Page("pages/artifacts.py", title="Label artifacts"),
                st.Page("pages/priming.py", title="Priming experiment"),
                st.Page("pages/guideline.py", title="Guideline check"),
            ],
            "Test": [st.Page("pages/perturbations.py", title="Perturbations")],
            "Fix": [
                st.Page("pages/train.py", title="Train"),
                st.Page("pages/runs.py", title="Runs"),
                st.Page("pages/compare.py", title="Compare"),
            ],
        },
        expanded=True,
    ).run()


try:
    gate.apply_rules()
except InputError as error:
    print(f"Error: {error}", file=sys.stderr)
    sys.exit(2)

# As a plain script beside `pages/`, a direct link to a page would bypass this file.
app = st.App(main, lifespan=gate.start_up, middleware=[Middleware(gate.Gate)])
