"""The `gwr` command."""
