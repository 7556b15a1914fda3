"""What a crawl was asked to do: topic files and arguments."""
