"""The least that a page could do for a click: one chart, and a line that changes."""

import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Bar(y=list(range(15)))))
st.html(f'<div class="zoe-card">Page {st.pagination(20)}</div>')
