"""The report: one page that needs nothing else, for someone who must decide.

`findings` calls the library, and `page` fills the Jinja templates from what the other modules make
of those findings. The page has no script, since mail programs and file previews run none.
"""

from typing import Any

from .findings import Request, investigate
from .page import page


def render(parameters: dict[str, Any]) -> str:
    """Return the page for the arguments of a `Request`."""
    return page(investigate(Request(**parameters), tell=lambda _: None))
