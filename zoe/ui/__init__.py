"""Page set-up, and widgets that several pages share."""

from zoe.ui.frame import page
from zoe.ui.refusals import explained

__all__ = ["explained", "page"]
