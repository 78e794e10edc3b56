"""When a label applies, the lessons that come of it, and what is derived from them."""
