"""Fitting, validating, storing and applying clocks."""
