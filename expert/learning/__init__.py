"""Learning rules, theories into weights, and calibration."""
