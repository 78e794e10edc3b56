"""Who is where: tracks from motion, or from a detector's boxes."""
