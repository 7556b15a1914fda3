"""One running crawl: the Scrapy components and what ties the lower layers together."""
