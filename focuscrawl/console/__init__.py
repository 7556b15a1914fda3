"""The web console and the HTML report."""
