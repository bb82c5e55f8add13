"""From sequencing reads to methylation counts."""
