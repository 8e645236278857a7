"""The app's sessions are threads, and some libraries use whatever is in `sys.modules`, even if it is half imported."""

import threading
from importlib import import_module

# Held over each late import that brings in torch, and over each that looks for it, as SciPy's statistics do.
LATE_IMPORT = threading.RLock()


def import_what_charts_look_for() -> None:
    """Plotly looks for these on every call, so no lock could cover it."""
    for name in ("numpy", "pandas", "PIL.Image"):
        import_module(name)
