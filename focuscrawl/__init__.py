"""A focused web crawler on Scrapy."""

from focuscrawl.addon import Addon

__version__ = "0.1.0"
__all__ = ["Addon"]
