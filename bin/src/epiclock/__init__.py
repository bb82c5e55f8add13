"""From bisulfite reads and ChIP-seq peaks to epigenetic age."""

__version__ = "0.1.0"
