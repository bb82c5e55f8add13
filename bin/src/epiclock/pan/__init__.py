"""The pan-epigenetic clock and its association analyses."""
