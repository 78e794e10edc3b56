# The result of one window: the latest 10 frames.

string RECOGNIZED="recognized"
# Someone acts, in a way nobody taught.
string UNKNOWN="unknown"
# Nobody acts.
string IDLE="idle"

# The last frame's header.
std_msgs/Header header
# The first frame's stamp.
builtin_interfaces/Time window_start
string state
# Empty unless the state is recognized.
string label
float64 confidence
float64 novelty
# Best first, in every state.
Hypothesis[] hypotheses
# The attended actor in the camera's pixels; all zero if there is none.
sensor_msgs/RegionOfInterest roi
