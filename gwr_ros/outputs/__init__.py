"""Results as pictures, videos, tables and bags."""
