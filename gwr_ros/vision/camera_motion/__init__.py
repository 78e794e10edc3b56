"""How the camera moved from one frame to the next."""
