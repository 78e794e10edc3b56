"""What moved in the view, and whose outlines stand out from the room."""
