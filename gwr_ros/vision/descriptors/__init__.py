"""What a track looks like: crops around it, described as grids of cells."""
