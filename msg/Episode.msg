# A stretch of time in one place. Before a fixed camera: one visit, or the time between two.

# Stays the same across restarts, and is never used again.
int64 id
string source
# In the source's own time.
builtin_interfaces/Time start
builtin_interfaces/Time end
# The moment that matched the cue.
builtin_interfaces/Time at
# How well the cue fits, from 0 to 1.
float64 score
# What was taught or recognised in it, within the time that was asked for.
LabelSpan[] actions
# The key frame nearest to `at`, as a JPEG; without data if pictures are not stored.
sensor_msgs/CompressedImage thumbnail
# `start` and `end` by the clock; zero if that is not known.
builtin_interfaces/Time start_time_of_day
builtin_interfaces/Time end_time_of_day
# The most people who were in view at once.
uint32 people
# How many actions fit, of which `actions` lists up to 500.
uint32 action_count
