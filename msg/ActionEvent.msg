# One doing of a taught action by one track. It is published twice: as soon as it is known, and when it is over.

string BEGAN="began"
string ENDED="ended"

# The header of the frame that settled it.
std_msgs/Header header
string phase
# The same in both messages.
int64 id
int64 track
string label
builtin_interfaces/Time start
# Zero until it has ended.
builtin_interfaces/Time end
float64 confidence
# The actor in the camera's pixels.
sensor_msgs/RegionOfInterest roi
