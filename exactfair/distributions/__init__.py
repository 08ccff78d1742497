"""Sparse joint tables, channels and their entropies."""

from exactfair.distributions.admissions import berkeley
from exactfair.distributions.channel import Channel
from exactfair.distributions.distribution import Distribution
from exactfair.distributions.labels import label_text
from exactfair.distributions.source import EntropySource

__all__ = ["Channel", "Distribution", "EntropySource", "berkeley", "label_text"]
