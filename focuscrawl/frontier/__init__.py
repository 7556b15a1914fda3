"""Every URL a crawl has seen, and which one to fetch next."""
