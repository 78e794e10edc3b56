# One remembered doing of an action by one track.

# Stays the same across restarts, and is never used again.
int64 id
int64 episode_id
string source
string label
# In the source's own time.
builtin_interfaces/Time start
builtin_interfaces/Time end
# The same by the clock; zero if that is not known.
builtin_interfaces/Time start_time_of_day
builtin_interfaces/Time end_time_of_day
# Zero if it is not known.
int64 track
# Whether a person gave the label. Otherwise it was recognised.
bool taught
# A JPEG from about a second into it; without data if none is stored.
sensor_msgs/CompressedImage thumbnail
