"""Sample sheets, call formats, genomes and stores."""
