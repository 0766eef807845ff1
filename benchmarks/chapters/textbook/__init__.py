"""Textbook studies, and the coverage of intervals, beside DoWhy and DoubleML."""
