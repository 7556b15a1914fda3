"""Bytes to records: HTML, PDF, sitemaps, robots.txt, URLs and users' files."""
