"""Stored pages: the embedded index, the WARC archive and Elasticsearch."""
