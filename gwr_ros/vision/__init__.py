"""From frames to tracks, and to the pose and motion of each. Nothing here learns labels."""
