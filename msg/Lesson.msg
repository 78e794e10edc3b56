# One unbroken stretch of one track, taught under one label.

string PERSON="person"
string SELF="self"

string id
string label
string source
# In the source's own time.
builtin_interfaces/Time start
builtin_interfaces/Time end
float64 seconds
string teacher
bool posture
# The time of day at which it was learnt.
builtin_interfaces/Time learnt_at
bool has_pictures
# JPEG pictures of the actor, 0.1 s apart; only if previews were asked for.
sensor_msgs/CompressedImage[] preview
