"""The declaration of measures, and the cache of their intermediates."""
