"""Results as terminal text, JSON, documents and plots."""
