"""Quality figures and flags for each sample."""
