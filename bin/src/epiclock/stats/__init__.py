"""Age acceleration and association mapping."""
