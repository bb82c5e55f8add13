"""The cut-site aligner: RRBS reads are looked up where their enzyme cuts."""
