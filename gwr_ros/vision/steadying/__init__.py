"""Takes out of the pictures what lamps and projectors put in."""
