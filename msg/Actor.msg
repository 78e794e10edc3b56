# One track's result for a window. After its two ids come the fields of an ActionLabel.

string RECOGNIZED="recognized"
string UNKNOWN="unknown"
string IDLE="idle"

# From 1 up; not used again while the node runs.
int64 track
# The id that the detector gives this person, if any.
string detection_id
std_msgs/Header header
builtin_interfaces/Time window_start
string state
string label
float64 confidence
float64 novelty
Hypothesis[] hypotheses
sensor_msgs/RegionOfInterest roi
