"""From counts to a matrix of confident CpGs."""
