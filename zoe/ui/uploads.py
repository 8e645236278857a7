"""An uploaded file, as a path that the readers can open."""

import tempfile
from pathlib import Path

import streamlit as st

from zoe.store.confinement import allow_upload


def uploaded_path(label: str, *, key: str, help: str) -> str | None:
    upload = st.file_uploader(label, help=help, key=f"upload-{key}")
    if upload is None:
        return None
    if st.session_state.get(f"{key}-id") != upload.file_id:
        # The folder goes with the session, or with the next upload.
        folder = st.session_state[f"{key}-folder"] = tempfile.TemporaryDirectory(prefix="zoe-upload-")
        path = Path(folder.name, Path(upload.name).name.lstrip(".") or "upload")
        allow_upload(path.parent)
        path.write_bytes(upload.getbuffer())
        st.session_state.update({f"{key}-id": upload.file_id, f"{key}-file": str(path)})
    return str(st.session_state[f"{key}-file"])
