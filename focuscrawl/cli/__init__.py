"""The `focuscrawl` command."""
