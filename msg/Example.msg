# One sighting of an action that nobody has named.

string id
string source
builtin_interfaces/Time start
builtin_interfaces/Time end
# JPEG pictures of the actor, 0.1 s apart; only if previews were asked for and pictures are stored.
sensor_msgs/CompressedImage[] preview
