"""Founder-aware alignment: founder genomes, the choice among them, and the liftover."""
