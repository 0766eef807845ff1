"""What the notebooks draw with: prose, tables, figures and verdicts in one style.

On a phone a figure keeps a width at which its smallest label is legible, and scrolls.
`book/_static/book.js` does the rest that a narrow screen needs.
"""
