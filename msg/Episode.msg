# A stretch of time in one place.

# Stays the same across restarts.
int64 id
string source
builtin_interfaces/Time start
builtin_interfaces/Time end
# The moment that matched the cue.
builtin_interfaces/Time at
# How well the cue fits, from 0 to 1.
float64 score
# What was taught or recognised in it.
LabelSpan[] actions
# The key frame nearest to `at`, as a JPEG; without data if pictures are not stored.
sensor_msgs/CompressedImage thumbnail
