"""Who answered carelessly? `screening.screen` tells from the answers alone, with no model."""
