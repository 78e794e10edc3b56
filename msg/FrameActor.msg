# One track in one Frame.

int64 track
# In the frame's pixels.
sensor_msgs/RegionOfInterest box
# The label taught to or recognised in this track, if any.
string action
# Whether `action` was taught.
bool taught
