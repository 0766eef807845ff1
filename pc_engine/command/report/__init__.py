"""The report: one page that needs nothing else, for someone who must decide.

`findings` calls the library, and `page` fills the Jinja templates from what the other modules make
of those findings. The page has no script, since mail programs and file previews run none.
"""
