"""From pixels to the pose and motion of the attended actor."""
