"""Page set-up, and widgets that several pages share."""

from zoe.ui.frame import explained, page

__all__ = ["explained", "page"]
