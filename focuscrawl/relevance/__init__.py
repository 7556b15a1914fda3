"""How relevant a page is, and how promising a link."""
