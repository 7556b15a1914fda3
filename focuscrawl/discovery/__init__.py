"""Finding seeds for a topic through search APIs."""
